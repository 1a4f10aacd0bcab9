#!lua flags=no-writes
-- For each of `args.lanes`: {when it was last used, its session, that one's facts, its first job, its last job,
-- that job's owner, and its payload unless that is large}, or false if the lane is gone.
local function described(lane)
  if call('EXISTS', key.lane(lane), key.queue(lane)) == 0 then return false end
  local log, session = unpack(call('HMGET', key.lane(lane), 'log', 'log_id'))
  local job = call('LINDEX', key.queue(lane), -1)
    or (call('LINDEX', key.frames(lane), 0) or ''):match('"turn_id":"(%x+)"') or ''
  local is_small = call('HSTRLEN', key.job(job), 'payload') <= args.most_bytes
  return {
    call('ZSCORE', key.conversations(), lane),
    session,
    log and call('HGETALL', key.session(log)) or {},
    call('LINDEX', key.queue(lane), 0),
    job,
    call('HGET', key.job(job), 'owner'),
    is_small and call('HGET', key.job(job), 'payload'),
  }
end

local found = {}
for i, lane in ipairs(args.lanes) do found[i] = described(lane) end
return found
