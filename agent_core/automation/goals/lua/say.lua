#!lua
-- Gives a goal the person's words, once, and wakes it. Returns 'said', 'ended' or 'full'.
if call('EXISTS', key.seen(args.once)) == 1 then return 'said' end
local job, inbox = args.job, inbox_of(args.job)
local status, result, stopped = unpack(call('HMGET', key.job(job), 'status', 'result', 'stop'))
if not status or result or stopped or inbox.closed then return 'ended' end
if inbox.count >= args.most or inbox.chars + args.chars > args.most_chars then return 'full' end

store_inbox(job, {count = inbox.count + 1, chars = inbox.chars + args.chars})
call('SET', key.seen(args.once), job, 'EX', args.once_secs)
signal(job, 'said:' .. inbox.count, string.format('{"at_ms":%d,', now) .. args.said:sub(2))
return 'said'
