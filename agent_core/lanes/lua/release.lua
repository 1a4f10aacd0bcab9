#!lua flags=allow-oom
-- Hands a lane back unfinished, to be claimed after `args.delay_ms`. That is no death.
-- With `args.moves` its job goes on in `args.pool`.
local lane = args.lane
local job = call('LINDEX', key.queue(lane), 0)
if not job then return end

if holds(lane, args.fence) then
  if args.untried and call('HINCRBY', key.job(job), 'attempts', -1) == 0 then
    call('HDEL', key.job(job), 'attempts')
  end
  if args.moves then
    set_pool(job, args.pool)
    call('HDEL', key.job(job), 'stranded')
    call('HINCRBY', key.job(job), 'parkings', 1)
  end
  note_spans(job)
  note_change(job, args.moves and 'moved' or args.delay_ms > 0 and 'postponed' or 'released')
  unhold(lane, job)
  schedule(lane, now + args.delay_ms)
elseif call('HDEL', key.job(job), 'death:' .. args.fence) == 1 and call('HGET', key.job(job), 'deaths') then
  call('HINCRBY', key.job(job), 'deaths', -1)
end
