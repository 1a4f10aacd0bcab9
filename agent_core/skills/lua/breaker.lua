#!lua flags=allow-oom
-- A skill's breaker. `args.event` is a call's wish to run, or how it ended: worked, broke or unsure.
-- To a wish it returns {milliseconds until a call may run, whether the breaker has anything to forget}.
local breaker = key.breaker(args.skill)
local admits_at, probe = unpack(call('HMGET', breaker, 'admits_at', 'probe'))

if args.event == 'wish' then
  if not admits_at then return {0, call('EXISTS', breaker)} end
  if probe ~= args.call and now < tonumber(admits_at) then return {admits_at - now, 1} end
  -- Should the probe's replica die, the next one follows when its deadline has passed.
  call('HSET', breaker, 'probe', args.call, 'admits_at', now + args.ms)
  return {0, 1}
elseif args.event == 'worked' then
  call('DEL', breaker)
elseif args.event == 'unsure' then
  if probe == args.call then call('HSET', breaker, 'probe', '', 'admits_at', now) end
elseif probe == args.call then
  call('HSET', breaker, 'probe', '', 'admits_at', now + args.ms)
  keep(breaker, args.keep_secs)
elseif not admits_at then
  call('HSET', breaker, 'failed:' .. args.call, 1)
  if call('HLEN', breaker) >= args.failures then call('HSET', breaker, 'admits_at', now + args.ms) end
  keep(breaker, args.keep_secs)
end
