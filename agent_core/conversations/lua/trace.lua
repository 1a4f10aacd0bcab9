#!lua flags=no-writes
-- {the job's fields, how many are ahead of it, the first of those, when its lane is due, whether it is a dead
-- letter, the time}, or false.
local job = args.job
local lane = call('HGET', key.job(job), 'lane')
if not lane then return false end
return {
  call('HGETALL', key.job(job)),
  call('LPOS', key.queue(lane), job, 'MAXLEN', 10000) or 0,
  call('LINDEX', key.queue(lane), 0),
  call('ZSCORE', due, lane),
  (tonumber(call('ZSCORE', key.dead(), job)) or 0) > now and 1 or 0,
  now,
}
