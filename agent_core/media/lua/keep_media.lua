#!lua
-- Stores one file, and deletes the principal's oldest past `args.most`.
call('SET', key.media(args.id), args.content, 'EX', args.secs)
call('ZADD', key.recent_media(), now, args.id)
keep(key.recent_media(), args.secs)
for _, id in ipairs(call('ZRANGE', key.recent_media(), 0, -args.most - 1)) do
  call('DEL', key.media(id))
  call('ZREM', key.recent_media(), id)
end
