#!lua flags=allow-oom
-- Notes a call, or replaces the note of it. A principal has two books, each with its own cap: nobody can
-- flush another's, or bury an action under calls that have no quota.
local is_action = args.is_action or call('ZSCORE', key.audit(args.actions), args.call)
local book = is_action and args.actions or args.others
local order, entries = key.audit(book), key.audited(book)
local oldest = now - args.keep_secs * 1000
call('ZADD', order, 'NX', now, args.call)
call('HSET', entries, args.call, args.entry)

-- A few at a time, which keeps pace with the additions.
local surplus = math.max(call('ZCARD', order) - args.most, call('ZCOUNT', order, '-inf', oldest))
for _ = 1, math.min(surplus, 100) do call('HDEL', entries, call('ZPOPMIN', order)[1]) end

call('ZADD', key.actors(), now, book)
call('ZREMRANGEBYSCORE', key.actors(), '-inf', oldest)
for _, name in ipairs({order, entries, key.actors()}) do keep(name, args.keep_secs) end
