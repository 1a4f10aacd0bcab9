#!lua
-- Trades a pairing code for an authorization code. Returns its principal, or false.
local earlier = call('GET', key.oauth_code(args.digest))
if earlier then
  local code = cjson.decode(earlier)
  return not code.traded_for and code.grant.principal
end

local codes = key.codes(args.purpose)
local record = call('HGET', codes, args.code)
local pairing = record and cjson.decode(record)
if not pairing or pairing.expires_at <= now then return false end

call('HDEL', codes, args.code)
local code = {v = 1, grant = pairing.grant, request = args.request}
call('SET', key.oauth_code(args.digest), cjson.encode(code), 'EX', args.secs)
return pairing.grant.principal
