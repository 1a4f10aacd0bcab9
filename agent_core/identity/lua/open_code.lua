#!lua
-- Stores a pairing code, among a device's unless it has a purpose. Returns 0 if it is open for someone else.
local open = key.codes(args.purpose)
local codes = call('HGETALL', open)
for i = 1, #codes, 2 do
  if cjson.decode(codes[i + 1]).expires_at <= now then call('HDEL', open, codes[i]) end
end

local taken = call('HGET', open, args.code)
if taken then return cjson.decode(taken).request == args.request and 1 or 0 end

if not args.purpose then
  -- Guesses made while no code was open tell nothing about this one.
  if call('EXISTS', open) == 0 then call('DEL', key.misses()) end
  keep(key.misses(), args.secs)
end

local code = {v = 1, grant = args.grant, request = args.request, expires_at = now + args.secs * 1000}
call('HSET', open, args.code, cjson.encode(code))
keep(open, args.secs)
return 1
