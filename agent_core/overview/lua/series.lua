#!lua flags=no-writes
-- Returns {its start in seconds, its counts} for each bucket of a span, up to the one that is still filling.
local secs, buckets = math.floor(now / 1000), {}
for back = args.steps - 1, 0, -1 do
  local start = secs - secs % args.step_secs - back * args.step_secs
  buckets[#buckets + 1] = {start, call('HGETALL', key.activity(args.step_secs .. ':' .. start))}
end
return buckets
