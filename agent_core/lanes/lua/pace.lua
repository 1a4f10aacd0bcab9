#!lua flags=allow-oom
-- The key holds the time by which all sends so far are paid off. Returns the milliseconds to wait.
-- A resent call only makes the pace a little slower.
local paid_at = math.max(now, tonumber(call('GET', key.pace(args.name))) or 0)
local credit = (args.burst - 1) * args.interval_ms
if args.action == 'if_idle' and paid_at > now then return math.ceil(paid_at - now) end
local wait = math.ceil(math.max(0, paid_at - credit - now))
if args.action == 'reserve' and args.ms and wait > args.ms then return wait end

local later = paid_at + args.interval_ms
if args.action == 'rest' then later = math.max(paid_at, now + args.ms + credit) end
call('SET', key.pace(args.name), string.format('%.3f', later), 'PX', math.ceil(later - now) + 1)
return wait
