#!lua flags=allow-oom
-- Returns {position, up to `args.limit` of the oldest stored frames past `args.after`, newest first}.
local at = position(args.lane)
local missed = math.min(at - args.after, call('LLEN', key.frames(args.lane)))
if missed <= 0 then return {at, {}} end
return {at, call('LRANGE', key.frames(args.lane), math.max(0, missed - args.limit), missed - 1)}
