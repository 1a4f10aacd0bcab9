#!lua flags=allow-oom
-- The commit, in one step: the log's record, the result, the jobs that follow, and the lane's release.
-- Returns 0 if fenced out.
local lane, job = args.lane, args.job
if not holds(lane, args.fence) then
  return call('HGET', key.job(job), 'finished_by') == args.fence and 1 or 0
end

call('HSET', key.job(job), 'finished_by', args.fence)
if args.cause then call('HSET', key.job(job), 'cause', args.cause) end
note_spans(job)
if args.live then announce(lane, job, args.live) end
conclude(lane, job, args.status, args.result)

if args.new_log then leave_log(lane) end
if args.resume then switch_log(lane, args.resume.owner, args.resume.session) end
if args.append then append_record(lane, job, args.append, args.window) end

call('DEL', key.lease(lane))
call('LPOP', key.queue(lane))
call('ZREM', due, lane)
if call('EXISTS', key.queue(lane)) == 1 then line_up(lane) end
start_sequels(job)
return 1
