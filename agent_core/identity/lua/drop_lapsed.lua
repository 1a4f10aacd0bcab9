#!lua flags=allow-oom
-- Removes ended console sessions, and the OAuth grants that were not renewed in time.
-- Only an operator's commands run this, as it reads every token.
local tokens = call('HGETALL', key.tokens())
for i = 1, #tokens, 2 do
  local token = cjson.decode(tokens[i + 1])
  local ends_at = token.oauth and token.oauth.expires_at or token.ends_at
  if ends_at and ends_at <= now then end_token(tokens[i]) end
end
