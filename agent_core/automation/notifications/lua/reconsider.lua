#!lua flags=allow-oom
-- Has the first of the held notifications look at the preferences again.
local first = call('LINDEX', key.queue(args.lane), 0)
if first then signal(first, args.signal, '{"v":1}') end
