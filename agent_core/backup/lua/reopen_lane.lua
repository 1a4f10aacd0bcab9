#!lua
-- Enters a restored queue in the indexes, as if its holder had handed it back. A postponed lane keeps its time.
local queue = key.queue(args.lane)
for _, job in ipairs(call('LRANGE', queue, 0, -1)) do
  -- A Redis that evicts keys may have lost it.
  if call('EXISTS', key.job(job)) == 1 then start_waiting(job) else call('LREM', queue, 0, job) end
end
if call('EXISTS', queue) == 1 then call('ZADD', due, 'NX', now, args.lane) else call('ZREM', due, args.lane) end
