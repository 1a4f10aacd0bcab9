#!lua flags=allow-oom
-- Returns the token's principal, role and scopes, the wait that its quota imposes, its row and its audience.
local row = args.digest
local record = call('HGET', key.tokens(), row)
if not record then
  row = call('GET', key.oauth_access(args.digest))
  record = row and call('HGET', key.tokens(), row)
end
if not record then return false end
local token = cjson.decode(record)
if token.ends_at and token.ends_at <= now then return false end

local wait = 0
for _, scope in ipairs(token.scopes) do
  if args.charge and scope == args.scope then wait = charge(token.principal, args.charge) end
end
local role = call('HGET', key.roles(), token.principal)
return {token.principal, role, token.scopes, wait, row, token.oauth and token.oauth.audience or ''}
