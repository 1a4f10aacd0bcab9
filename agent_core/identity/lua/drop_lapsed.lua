#!lua flags=allow-oom
-- Removes the OAuth grants that were not renewed in time. Only commands run this, as it reads every token.
local tokens = call('HGETALL', key.tokens())
for i = 1, #tokens, 2 do
  local oauth = cjson.decode(tokens[i + 1]).oauth
  if oauth and oauth.expires_at <= now then end_token(tokens[i]) end
end
