#!lua flags=allow-oom
-- Returns the token's principal, role and scopes, and the wait that its quota imposes.
local record = call('HGET', key.tokens(), args.digest)
if not record then return false end
local token = cjson.decode(record)

local wait = 0
for _, scope in ipairs(token.scopes) do
  if args.charge and scope == args.scope then wait = charge(token.principal, args.charge) end
end
return {token.principal, call('HGET', key.roles(), token.principal), token.scopes, wait}
