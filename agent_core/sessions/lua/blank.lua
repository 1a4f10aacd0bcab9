#!lua flags=allow-oom
-- Overwrites records in place, so that others keep their indexes, and empties the jobs that made them.
-- A job's hash stays, since its dedupe key holds only while it does.
local function empty(job)
  local status, ended_at = unpack(call('HMGET', key.job(job), 'status', 'ended_at'))
  if not ended_at then return end
  call('HSET', key.job(job), 'payload', '{}')
  call('HDEL', key.job(job), 'spans')
  if status == 'done' then
    local result = cjson.decode(call('HGET', key.job(job), 'result'))
    result.full_response = args.response
    return call('HSET', key.job(job), 'result', cjson.encode(result))
  end
  -- A failed one could be run again.
  call('HSET', key.job(job), 'status', 'cancelled', 'result', '{"type":"aborted"}')
  call('HDEL', key.job(job), 'cause')
  call('DEL', key.journal(job))
  call('ZREM', key.dead(), job)
end

for _, job in ipairs(args.jobs) do
  empty(job)
  for other in (call('HGET', key.job(job), 'related') or ''):gmatch('%S+') do empty(other) end
end
if call('EXISTS', key.log(args.log)) == 0 then return end
for _, each in ipairs(args.blanks) do call('LSET', key.log(args.log), each.index, each.record) end
