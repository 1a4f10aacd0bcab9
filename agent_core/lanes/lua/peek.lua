#!lua flags=no-writes
-- Returns {first job, jobs queued, whether the lane is held, messages in the log, position of the frames}.
local lane = args.lane
local messages, seq = unpack(call('HMGET', key.lane(lane), 'messages', 'seq'))
return {
  call('LINDEX', key.queue(lane), 0),
  call('LLEN', key.queue(lane)),
  call('EXISTS', key.lease(lane)),
  tonumber(messages) or 0,
  tonumber(seq) or 0,
}
