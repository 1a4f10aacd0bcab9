#!lua flags=allow-oom
-- The commit, in one step: the log's record, the result, the jobs that follow, and the lane's release.
-- Returns 0 if fenced out.
local lane, job = args.lane, args.job
if not holds(lane, args.fence) then
  return call('HGET', key.job(job), 'finished_by') == args.fence and 1 or 0
end

call('HSET', key.job(job), 'finished_by', args.fence)
if args.cause then call('HSET', key.job(job), 'cause', args.cause) end
if args.live then announce(lane, job, args.live) end
conclude(lane, job, args.status, args.result)

if args.new_log then call('HDEL', key.lane(lane), 'log', 'log_id', 'window', 'messages', 'always') end
if args.append then
  -- A retried job can begin a second log.
  call('HSETNX', key.lane(lane), 'log', job .. ':' .. args.fence)
  local log = call('HGET', key.lane(lane), 'log')
  call('RPUSH', key.log(log), args.append.record)
  call('HSET', key.lane(lane), 'window', args.window)
  call('HINCRBY', key.lane(lane), 'messages', args.append.messages)
  keep(key.log(log), args.append.keep_secs)
  keep(key.lane(lane), args.append.keep_secs)
  if args.append.listed then list_log(lane, job, log, args.append.keep_secs) end
end

call('DEL', key.lease(lane))
call('LPOP', key.queue(lane))
call('ZREM', due, lane)
if call('EXISTS', key.queue(lane)) == 1 then line_up(lane) end
start_sequels()
return 1
