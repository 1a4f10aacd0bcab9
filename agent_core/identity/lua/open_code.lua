#!lua
-- Stores a pairing code. Returns 0 if the same digits are already open for someone else.
local codes = call('HGETALL', key.codes())
for i = 1, #codes, 2 do
  if cjson.decode(codes[i + 1]).expires_at <= now then call('HDEL', key.codes(), codes[i]) end
end

local taken = call('HGET', key.codes(), args.code)
if taken then return cjson.decode(taken).request == args.request and 1 or 0 end

-- Guesses made while no code was open tell nothing about this one.
if call('EXISTS', key.codes()) == 0 then call('DEL', key.misses()) end

local code = {v = 1, grant = args.grant, request = args.request, expires_at = now + args.secs * 1000}
call('HSET', key.codes(), args.code, cjson.encode(code))
keep(key.codes(), args.secs)
keep(key.misses(), args.secs)
return 1
