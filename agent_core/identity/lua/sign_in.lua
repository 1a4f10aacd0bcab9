#!lua
-- Trades a console's code for the token `args.digest`, which ends by itself. Returns its principal, or false.
local earlier = call('HGET', key.tokens(), args.digest)
if earlier then return cjson.decode(earlier).principal end

local grant = take_code(args.purpose, args.code)
if not grant then return false end

local token = issue(args.digest, grant)
token.ends_at = now + args.secs * 1000
call('HSET', key.tokens(), args.digest, cjson.encode(token))
return token.principal
