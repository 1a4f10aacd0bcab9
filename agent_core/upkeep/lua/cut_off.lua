#!lua flags=allow-oom
-- Ends every way in of `args.names`. Each is left a row that admits nobody and names `args.person`,
-- so that an erasure which is cut short finds them all again.
local theirs = {}
for _, name in ipairs(args.names) do theirs[name] = true end

local function each_row(hash, visit)
  local flat = call('HGETALL', hash)
  for i = 1, #flat, 2 do visit(flat[i], cjson.decode(flat[i + 1])) end
end

each_row(key.tokens(), function(digest, token)
  if not theirs[token.principal] then return end
  if token.oauth then
    call('DEL', key.oauth_access(token.oauth.access), key.oauth_access(token.oauth.last_access))
  end
  end_token(digest)
end)

for _, purpose in ipairs(args.purposes) do
  each_row(key.codes(purpose), function(digest, code)
    if theirs[code.grant.principal] then call('HDEL', key.codes(purpose), digest) end
  end)
end

for _, name in ipairs(args.names) do
  unindex(name, person_of(name))
  for _, hash in ipairs({key.roles(), key.people(), key.aliases(), key.strangers()}) do call('HDEL', hash, name) end
  call('HSET', key.people(), name, cjson.encode({v = 1, erasing = args.person}))
end
