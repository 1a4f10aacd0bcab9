#!lua
-- Numbers a goal and enqueues its job, unless its key is known or too many are active.
-- Returns {verdict, number}.
local new, index = args.new, key.goals(args.principal)

local twin = twin_of(new)
local known = twin and call('EXISTS', key.job(twin)) == 1 and call('ZSCORE', index, twin)
if known then
  if call('HGET', key.job(twin), 'digest') ~= new.digest then return {'conflict', 0} end
  return {twin == new.job and 'new' or 'repeat', tonumber(known)}
end
if args.join_only then return {'refused', 0} end

local number = (tonumber(call('ZRANGE', index, -1, -1, 'WITHSCORES')[2]) or 0) + 1
local active, ended = 0, {}
for _, job in ipairs(call('ZRANGE', index, 0, -1)) do
  local status, result = unpack(call('HMGET', key.job(job), 'status', 'result'))
  if not status then
    call('ZREM', index, job)
  elseif result then
    ended[#ended + 1] = job
  else
    active = active + 1
  end
end
if active >= args.max_active then return {'many', 0} end
for i = 1, #ended + active + 1 - args.max_kept do
  call('ZREM', index, ended[i])
  call('ZREM', key.dead(), ended[i])
  call('UNLINK', key.job(ended[i]), key.journal(ended[i]))
end

create(new)
call('HSET', key.job(new.job), 'keep_secs', args.keep_secs)
call('HSET', key.journal(new.job), 'number', cjson.encode({number = number}))
call('ZADD', index, number, new.job)
if call('TTL', index) < args.index_secs then keep(index, args.index_secs) end
enqueue(new.lane, new.job)
return {'new', number}
