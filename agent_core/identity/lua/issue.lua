-- Stores a token, and its principal if that is new. Returns the token's record.
local function issue(digest, grant)
  if grant.role ~= cjson.null then
    if call('HGET', key.roles(), grant.principal) ~= grant.role then
      call('HSET', key.roles(), grant.principal, grant.role)
      call('PUBLISH', channel.changes(grant.principal), 'role')
    end
  else
    call('HSETNX', key.roles(), grant.principal, grant.first_role)
  end
  local token = {v = 1, principal = grant.principal, scopes = grant.scopes, created_at = now}
  call('HSETNX', key.tokens(), digest, cjson.encode(token))
  return token
end
