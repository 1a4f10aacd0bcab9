-- A principal's logs in one shard are listed as "<id> <log> <lane>". An id begins with the time, so the
-- list is in order of age, and then names the shard.

local function list_log(lane, job, log, keep_secs)
  local owner = call('HGET', key.job(job), 'owner')
  local id = call('HGET', key.lane(lane), 'log_id')
  if not id then
    id = string.format('%011x', now) .. job:sub(1, 2) .. redis.sha1hex(log):sub(1, 7)
    call('HSET', key.lane(lane), 'log_id', id)
  end
  local list = key.logs(owner)
  local added = call('ZADD', list, 0, table.concat({id, log, lane}, ' '))
  -- Logs expire in no order. Trying a few at each addition keeps the dead entries a minority.
  for _, entry in ipairs(added == 1 and call('ZRANDMEMBER', list, 3) or {}) do
    if call('EXISTS', key.log(entry:match(' (%S+) '))) == 0 then call('ZREM', list, entry) end
  end
  keep(list, keep_secs)
  call('PUBLISH', channel.changes(owner), table.concat({'sessions', added, id, lane}, ' '))
end
