#!lua
-- Puts every upload in its package's place, or none.
local count = call('HLEN', key.instructions())
for _, change in ipairs(args.changes) do
  local record = call('HGET', key.instructions(), change.name)
  if record == change.record then return 'installed' end
  if call('HLEN', key.package(change.upload)) ~= change.files then return 'lost' end
  if not record then count = count + 1 end
end
if count > args.most then return 'full' end

for _, change in ipairs(args.changes) do
  call('UNLINK', key.package(change.id))
  call('RENAME', key.package(change.upload), key.package(change.id))
  keep(key.package(change.id), 0)
  call('HSET', key.instructions(), change.name, change.record)
end
call('PUBLISH', channel.instructions(), '')
return 'installed'
