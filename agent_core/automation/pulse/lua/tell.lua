#!lua flags=allow-oom
-- Keeps `args.alerts` under the time of their beat, and drops the old ones.
local alerts = key.alerts()
for _, alert in ipairs(args.alerts) do call('ZADD', alerts, args.at, alert) end
call('ZREMRANGEBYSCORE', alerts, 0, string.format('(%d', args.at - args.keep_ms))
call('ZREMRANGEBYRANK', alerts, 0, -args.most - 1)
call('PEXPIRE', alerts, args.keep_ms)
