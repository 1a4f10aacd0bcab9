#!lua flags=allow-oom
-- Stores a change with its sealed keys, unless another has come first. A full Redis must not lock settings.
local stored = call('GET', key.settings())
if (stored and cjson.decode(stored).id or '') ~= args.follows then
  for _, change in ipairs(call('LRANGE', key.setting_changes(), 0, -1)) do
    if cjson.decode(change).id == args.id then return 'stored' end
  end
  return 'overtaken'
end

if #args.sealed > 0 then
  if schema.fingerprint ~= args.fingerprint then return 'other_key' end
  if call('HLEN', key.secrets()) + #args.sealed - #args.spent > args.most_secrets then return 'full' end
end
for _, name in ipairs(args.spent) do call('HDEL', key.secrets(), name) end
for _, secret in ipairs(args.sealed) do call('HSET', key.secrets(), secret.name, secret.record) end
if #args.sealed + #args.spent > 0 then announce() end

call('SET', key.settings(), args.state)
call('LPUSH', key.setting_changes(), args.change)
call('LTRIM', key.setting_changes(), 0, args.most_changes - 1)
call('PUBLISH', channel.settings(), '')
return 'stored'
