-- A session is a log with an id. Its owners list it, in its shard, as "<id> <log> <lane>". An id begins
-- with the time, so the list is in order of age. What is known of one owner's part is `<fact>:<owner>`.
local MOST_ACTIVE = 20

local function entry_of(owner, id)
  return call('ZRANGE', key.logs(owner), '[' .. id .. ' ', '(' .. id .. '!', 'BYLEX')[1]
end

local function parts_of(entry)
  return entry:match('(%S+) (%S+) (.*)')
end

local function tell_owner(owner, list_changed, id, lane)
  call('PUBLISH', channel.changes(owner), table.concat({'sessions', list_changed, id, lane}, ' '))
end

local function expire_with(name, log)
  local at = call('PEXPIRETIME', key.log(log))
  if at > 0 then call('PEXPIREAT', name, at) else call('PERSIST', name) end
end

local function list_log(owner, id, log, lane, keep_secs)
  local list, active, entry = key.logs(owner), key.active_logs(owner), table.concat({id, log, lane}, ' ')
  local added = call('ZADD', list, 0, entry)
  -- Logs expire in no order. Trying a few at each addition keeps the dead entries a minority.
  for _, other in ipairs(added == 1 and call('ZRANDMEMBER', list, 3) or {}) do
    if call('EXISTS', key.log(other:match(' (%S+) '))) == 0 then call('ZREM', list, other) end
  end
  if call('ZADD', active, now, entry) == 1 then call('ZREMRANGEBYRANK', active, 0, -MOST_ACTIVE - 1) end
  keep(list, keep_secs)
  keep(active, keep_secs)
  call('ZADD', key.conversations(), now, lane)
  keep(key.conversations(), keep_secs)
  tell_owner(owner, added, id, lane)
end

-- The window is put by for a return. Standing approvals end here.
local function leave_log(lane)
  local log, window, messages = unpack(call('HMGET', key.lane(lane), 'log', 'window', 'messages'))
  if log and call('EXISTS', key.log(log)) == 1 then
    call('HSET', key.session(log), 'window', window, 'messages', messages)
    expire_with(key.session(log), log)
  end
  call('HDEL', key.lane(lane), 'log', 'log_id', 'window', 'messages', 'always')
end

-- If that session has been deleted meanwhile, the lane starts afresh.
local function switch_log(lane, owner, id)
  leave_log(lane)
  local entry = entry_of(owner, id)
  if not entry then return end
  local _, log, its_lane = parts_of(entry)
  local window, messages = unpack(call('HMGET', key.session(log), 'window', 'messages'))
  if not window or its_lane ~= lane then return end
  call('HSET', key.lane(lane), 'log', log, 'log_id', id, 'window', window, 'messages', messages)
  expire_with(key.lane(lane), log)
  -- The lane numbers its frames, so it must last as long as they do.
  call('EXPIRE', key.lane(lane), args.retention_secs, 'GT')
  tell_owner(owner, 0, id, lane)
end

local function count_record(log, length, messages, append, seq)
  local facts, owner = key.session(log), append.owner
  -- A log from an earlier release has not been counted so far.
  local uncounted = call('HSET', facts, 'seq', seq) == 1
  call('HINCRBY', facts, 'turns:' .. owner, uncounted and length or 1)
  call('HINCRBY', facts, 'messages:' .. owner, uncounted and messages or append.messages)
  call('HSET', facts, 'updated:' .. owner, now)
  if append.title ~= '' then call('HSETNX', facts, 'title:' .. owner, append.title) end
  keep(facts, append.keep_secs)
end

-- Needs frames.lua. A turn whose session was deleted or expired under it leaves no record.
local function append_record(lane, job, append, window)
  if call('HDEL', key.job(job), 'unrecorded') == 1 then return end
  local log = call('HGET', key.lane(lane), 'log')
  if append.first then
    -- A retried job can begin a second log.
    log = job .. ':' .. args.fence
    call('HDEL', key.lane(lane), 'messages')
  elseif not log or call('EXISTS', key.log(log)) == 0 then
    return
  end
  local length = call('RPUSH', key.log(log), append.record)
  call('HSET', key.lane(lane), 'log', log, 'log_id', append.session, 'window', window)
  local messages = call('HINCRBY', key.lane(lane), 'messages', append.messages)
  keep(key.log(log), append.keep_secs)
  keep(key.lane(lane), append.keep_secs)
  count_record(log, length, messages, append, position(lane))
  list_log(append.owner, append.session, log, lane, append.keep_secs)
end
