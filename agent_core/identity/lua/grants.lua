-- An OAuth grant is a row among the tokens, with its client and its current digests under `oauth`.
local function read_grant(row)
  local record = row and call('HGET', key.tokens(), row)
  local token = record and cjson.decode(record)
  return token and token.oauth and token.oauth.expires_at > now and token
end

-- Makes `args.pair` current. The access token before it lives on for requests under way; older ones go.
local function hand_out(row, token)
  local oauth = token.oauth
  if oauth.last_access then call('DEL', key.oauth_access(oauth.last_access)) end
  oauth.last_access, oauth.last_refresh = oauth.access, oauth.refresh
  oauth.access, oauth.refresh, oauth.salt = args.pair.access, args.pair.refresh, args.pair.salt
  oauth.renewed_at, oauth.expires_at = now, now + args.terms.idle_secs * 1000
  call('SET', key.oauth_access(oauth.access), row, 'EX', args.terms.access_secs)
  call('HSET', key.tokens(), row, cjson.encode(token))
end
