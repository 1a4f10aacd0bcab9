#!lua
-- Trades a pairing code for an authorization code. Returns its principal, or false.
local earlier = call('GET', key.oauth_code(args.digest))
if earlier then
  local code = cjson.decode(earlier)
  return not code.traded_for and code.grant.principal
end

local grant = take_code(args.purpose, args.code)
if not grant then return false end

local code = {v = 1, grant = grant, request = args.request}
call('SET', key.oauth_code(args.digest), cjson.encode(code), 'EX', args.secs)
return grant.principal
