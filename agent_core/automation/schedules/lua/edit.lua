#!lua flags=allow-oom
-- Writes `args.fields` if the schedule is still at `args.revision`. Returns its reading, or false.
local timer, lane = timer_of(args.id)
if not timer or (tonumber(call('HGET', key.journal(timer), 'revision')) or 0) ~= args.revision then return false end

revise(timer, args.fields)
if args.goes_on then call('ZADD', index, 0, args.id) end
if args.pauses then stop_runs(timer, lane, 'The schedule was paused.') end
signal(timer, 'edited', '{}')
return reading(args.id)
