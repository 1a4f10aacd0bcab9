#!lua flags=allow-oom
-- Notes a call, or replaces the note of it. Each principal has its own cap, so none can flush another's.
local order, entries = key.audit(args.principal), key.audited(args.principal)
local oldest = now - args.keep_secs * 1000
call('ZADD', order, 'NX', now, args.call)
call('HSET', entries, args.call, args.entry)

-- A few at a time, which keeps pace with the additions.
local surplus = math.max(call('ZCARD', order) - args.most, call('ZCOUNT', order, '-inf', oldest))
for _ = 1, math.min(surplus, 100) do call('HDEL', entries, call('ZPOPMIN', order)[1]) end

call('ZADD', key.actors(), now, args.principal)
call('ZREMRANGEBYSCORE', key.actors(), '-inf', oldest)
for _, name in ipairs({order, entries, key.actors()}) do keep(name, args.keep_secs) end
