#!lua flags=allow-oom
-- Leaves a note on a post's lease, with which it ends.
local lease = key.lease(args.lane)
if call('EXISTS', lease) == 1 then call('HSET', lease, 'note:' .. args.topic, args.note) end
