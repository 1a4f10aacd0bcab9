#!lua flags=allow-oom
-- Frees the lane of its holder until one of `args.signals` comes, or `args.until_ms`.
local lane, job = args.lane, args.job
if not holds(lane, args.fence) then return end

if args.live then announce(lane, job, args.live) end
note_spans(job)
note_change(job, 'parked')
call('DEL', key.lease(lane))
call('HINCRBY', key.job(job), 'parkings', 1)
call('HSET', key.job(job), 'status', 'waiting')
call('ZADD', due, args.until_ms, lane)

local early = call('HEXISTS', key.job(job), 'stop') == 1
for _, name in ipairs(args.signals) do early = early or has_signal(job, name) end
if early then wake(job) end
