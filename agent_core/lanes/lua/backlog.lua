#!lua flags=no-writes
-- Returns {jobs waiting, those of `args.owner`, the oldest one's age in milliseconds, dead letters}.
local oldest = call('ZRANGE', key.waiting(), 0, 0, 'WITHSCORES')[2]
return {
  call('ZCARD', key.waiting()),
  tonumber(call('HGET', key.load(), args.owner)) or 0,
  oldest and now - oldest or 0,
  call('ZCOUNT', key.dead(), now, '+inf'),
}
