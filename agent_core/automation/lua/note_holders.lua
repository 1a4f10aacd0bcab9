#!lua flags=allow-oom
-- Lists `args.names` as having work of `args.kind`. `args.is_fresh` work moves them to the front.
local holders = key.holders(args.kind)
for _, name in ipairs(args.names) do call('ZADD', holders, args.is_fresh and 'GT' or 'NX', now, name) end
keep(holders, args.keep_secs)
