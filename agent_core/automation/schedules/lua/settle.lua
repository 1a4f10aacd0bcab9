#!lua flags=allow-oom
-- Notes how the run `args.job` ended, once. Returns how many failures in a row made it pause the schedule, or 0.
local timer, lane = timer_of(args.id)
local settled = call('HGET', key.job(args.job), 'settled')
if settled or not timer then return tonumber(settled) or 0 end
local journal, paused_after = key.journal(timer), 0
-- Another schedule may have been given the id since.
if cjson.decode(call('HGET', journal, 'plan')).created_ms ~= args.created_ms then return 0 end

note(timer, args.run)
if args.status == 'done' then call('HSET', journal, 'failures', 0) end
if args.status == 'failed' then
  local failures = call('HINCRBY', journal, 'failures', 1)
  if failures >= args.max_failures and (call('HGET', journal, 'next') or 'null') ~= 'null' then
    paused_after = failures
    revise(timer, {paused = args.why_paused, next = 'null'})
    stop_runs(timer, lane, 'The schedule was paused.')
  end
end
if call('EXISTS', key.job(args.job)) == 1 then call('HSET', key.job(args.job), 'settled', paused_after) end
return paused_after
