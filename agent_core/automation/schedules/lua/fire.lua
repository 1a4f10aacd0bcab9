#!lua flags=allow-oom
-- A timer's step: it starts the runs that are due and moves on to its next instant, both or neither.
-- Returns when it is to wake, which is at once if the schedule has changed since the claim.
local timer, lane = args.job, args.lanes .. args.id
if not holds(lane, args.fence) then return 0 end

local expires = tonumber(call('ZSCORE', index, args.id))
if not expires or expires > 0 and expires <= now and not is_running(lane) then
  drop(args.id)
  return 0
end

-- It has got this far, so what befell its earlier holders says nothing against it.
call('HSET', key.job(timer), 'attempts', 1, 'parkings', 0)
for _, name in ipairs(call('HKEYS', key.job(timer))) do
  if name:find('^death') then call('HDEL', key.job(timer), name) end
end

call('HDEL', key.journal(timer), 'signal:edited')
if (tonumber(call('HGET', key.journal(timer), 'revision')) or 0) ~= args.revision then return 0 end

if args.missed then note(timer, args.missed) end
start_runs(timer, lane, args.runs, args.overlap)
revise(timer, {next = args.next or 'null'})
if not args.is_over then return args.next or now + args.rest_ms end
if expires <= now then
  expires = now + args.keep_ms
  call('ZADD', index, expires, args.id)
end
return expires
