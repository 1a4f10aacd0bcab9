#!lua flags=allow-oom
-- Writes `args.fields` into a run's record, which `args.head` begins. An end closes it, and the oldest go.
local record, all, open = key.workflow_run(args.run), key.workflow_runs(), key.workflow_runs('open')
local is_new = call('HSETNX', record, 'head', args.head) == 1
if is_new then call('ZADD', all, args.accepted_at, args.run) end

-- A failed run can be accepted again. What is said late of its earlier life must not count.
local life = tonumber(call('HGET', record, 'accepted_at')) or 0
if args.accepted_at < life then return end
if args.accepted_at > life then
  call('HSET', record, 'accepted_at', args.accepted_at)
  call('HDEL', record, 'end')
  call('ZADD', open, args.accepted_at, args.run)
end
for name, value in pairs(args.fields) do
  -- Nor may a holder that has lost its lease show a step as running again.
  local rank = args.ranks[name]
  if not rank or rank >= (tonumber(call('HGET', record, 'rank:' .. name)) or 0) then
    call('HSET', record, name, value)
    if rank then call('HSET', record, 'rank:' .. name, rank) end
  end
end

local has_ended = call('HEXISTS', record, 'end') == 1
if has_ended then
  call('ZREM', open, args.run)
  local surplus = call('ZCARD', all) - call('ZCARD', open) - args.most
  for _, run in ipairs(surplus > 0 and call('ZRANGE', all, 0, surplus + call('ZCARD', open) - 1) or {}) do
    if surplus > 0 and run ~= args.run and not call('ZSCORE', open, run) then
      call('UNLINK', key.workflow_run(run))
      call('ZREM', all, run)
      surplus = surplus - 1
    end
  end
end
keep(record, has_ended and args.keep_secs or args.open_secs)
keep(all, args.open_secs)
keep(open, args.open_secs)
call('PUBLISH', channel.changes(args.owner), table.concat({'runs', is_new and 1 or 0, args.run}, ' '))
