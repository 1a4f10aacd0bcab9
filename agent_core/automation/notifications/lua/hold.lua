#!lua flags=allow-oom
-- Puts the holder's notification at the end of the held ones. Returns 'held', 'full' or 'lost'.
local new = args.new
if not holds(args.lane, args.fence) then return 'lost' end
if twin_of(new) then return 'held' end

if call('LLEN', key.queue(new.lane)) >= new.max_queued then
  -- The last that had room tells the reader of those that had none.
  if call('HSETNX', key.job(args.job), 'turned_away', 1) == 1 then
    call('HINCRBY', key.journal(call('LINDEX', key.queue(new.lane), -1)), 'turned_away', 1)
  end
  return 'full'
end

create(new)
relate(args.job, new.job)
-- Parked from the start, so that no cap and no metric takes it for a job that lacks a worker.
call('HSET', key.job(new.job), 'status', 'waiting', 'parkings', 1)
enqueue(new.lane, new.job)
return 'held'
