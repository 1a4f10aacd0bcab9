-- A lane with jobs is in just one index: ready, due or suspects. The job that runs stays at its head.
-- All pools share the due index. Here the default pool has no name: it is false or nil.
local due, awaited_pools = key.due('default'), key.load('/pools')

local function ready_of(owner, pool)
  return key.ready(pool and owner .. '/' .. pool or owner)
end

local function suspects_of(pool)
  return key.due(pool and 'suspects/' .. pool or 'suspects')
end

local function rota_of(pool)
  return key.rota(pool or 'default')
end

local function holds(lane, fence)
  return fence and call('HGET', key.lease(lane), 'fence') == fence
end

local function schedule(lane, at)
  call('ZADD', due, at, lane)
  call('PUBLISH', channel.wake(), KEYS[1])
end

-- Counts a job among those that wait for a worker: in its pool, or else in the one that it waits `behind`.
-- Outside the default pool, its score is when it was found to have no worker, or zero.
local function count_waiting(job, behind)
  local owner, since, pool, counted = unpack(call('HMGET', key.job(job), 'owner', 'accepted_at', 'pool', 'counted'))
  pool = counted or pool or behind or nil
  call('HSET', key.job(job), 'status', 'queued')
  if call('ZADD', key.waiting(pool), 'NX', pool and 0 or since, job) == 0 then return end
  call('HINCRBY', key.load(pool), owner, 1)
  if not pool then return end
  call('HSET', key.job(job), 'counted', pool)
  call('HINCRBY', awaited_pools, pool, 1)
end

-- A parked job waits for no worker.
local function start_waiting(job, behind)
  if call('HGET', key.job(job), 'status') ~= 'waiting' then count_waiting(job, behind) end
end

local function count_down(counts, name)
  if call('HINCRBY', counts, name, -1) <= 0 then call('HDEL', counts, name) end
end

local function stop_waiting(job)
  local owner, pool = unpack(call('HMGET', key.job(job), 'owner', 'counted'))
  if call('ZREM', key.waiting(pool), job) == 0 then return end
  count_down(key.load(pool), owner)
  if not pool then return end
  call('HDEL', key.job(job), 'counted', 'absent')
  count_down(awaited_pools, pool)
end

-- A lane's first job waits for its own pool and no other. Returns its owner, its age, that pool, and the time
-- before which it may not start.
local function recount(job)
  local owner, since, pool, counted, not_before = unpack(
    call('HMGET', key.job(job), 'owner', 'accepted_at', 'pool', 'counted', 'not_before'))
  if pool ~= counted and not not_before then
    stop_waiting(job)
    count_waiting(job)
  end
  return owner, since, pool, not_before
end

-- Puts a lane among the ready ones of its first job's owner and pool. Owners are served in rotation.
local function line_up(lane)
  local job = call('LINDEX', key.queue(lane), 0)
  local owner, since, pool, not_before = recount(job)
  if not_before then
    -- From here on the due index has the time, and a signal can bring it forward.
    call('HDEL', key.job(job), 'not_before')
    return schedule(lane, not_before)
  end
  call('ZADD', ready_of(owner, pool), since, lane)
  call('ZADD', rota_of(pool), 'NX', now, owner)
  call('PUBLISH', channel.wake(), KEYS[1])
end

-- Takes the lane of which this job is the first out of line. Returns whether it was in line.
local function leave_line(lane, job)
  local owner, pool = unpack(call('HMGET', key.job(job), 'owner', 'pool'))
  local found = call('ZREM', ready_of(owner, pool), lane) + call('ZREM', suspects_of(pool), lane)
  if call('EXISTS', ready_of(owner, pool)) == 0 then call('ZREM', rota_of(pool), owner) end
  return found > 0
end

local function set_pool(job, pool)
  if pool then call('HSET', key.job(job), 'pool', pool) else call('HDEL', key.job(job), 'pool') end
end

local function pool_at_head(lane)
  local first = call('LINDEX', key.queue(lane), 0)
  return first and call('HGET', key.job(first), 'pool')
end

local function enqueue(lane, job)
  local is_first = call('RPUSH', key.queue(lane), job) == 1
  start_waiting(job, not is_first and pool_at_head(lane))
  if is_first then line_up(lane) end
end

-- Adds to one of the two records that a timeline is drawn from. Past `most` bytes the older half goes.
local function add_lines(job, field, lines, most)
  lines = (call('HGET', key.job(job), field) or '') .. lines
  if #lines > most then lines = 'cut' .. lines:sub((lines:find('\n', #lines - most / 2, true))) end
  call('HSET', key.job(job), field, lines)
end

local function note_change(job, what, at)
  add_lines(job, 'changes', string.format('%d %s\n', at or now, what), 2048)
end

local function note_spans(job)
  if args.spans then add_lines(job, 'spans', args.spans, 32768) end
end

-- Makes a failed job ready to be enqueued again, with its journal.
local function revive(job)
  local accepted_at, ended_at, result = unpack(call('HMGET', key.job(job), 'accepted_at', 'ended_at', 'result'))
  call('HSETNX', key.job(job), 'first_accepted_at', accepted_at)
  note_change(job, 'failed ' .. (result:match('"code":"([%w_]+)"') or ''), tonumber(ended_at))
  note_change(job, 'retried')
  call('HDEL', key.job(job), 'result', 'cause', 'ended_at', 'stop', 'deaths', 'stranded')
  call('PERSIST', key.job(job))
  call('PERSIST', key.journal(job))
  call('ZREM', key.dead(), job)
end

local function extend(lane)
  call('HDEL', key.lease(lane), 'overdue')
  call('ZADD', due, now + args.lease_ms, lane)
end

local function hold(lane, job, fence)
  call('HSET', key.lease(lane), 'fence', fence, 'written', 0)
  call('ZADD', due, now + args.lease_ms, lane)
  call('HSET', key.job(job), 'status', 'running')
  call('HINCRBY', key.job(job), 'attempts', 1)
  note_change(job, 'held')
end

-- Frees the lane of its holder, and leaves the job first in line.
local function unhold(lane, job)
  call('DEL', key.lease(lane))
  start_waiting(job)
end

-- Ends a job's parking. One whose time has run out is lined up already, and not in the due index.
local function wake(job)
  local lane, status = unpack(call('HMGET', key.job(job), 'lane', 'status'))
  if status ~= 'waiting' then return end
  call('HSET', key.job(job), 'status', 'queued')
  if call('ZSCORE', due, lane) then schedule(lane, now) end
end

local function has_signal(job, name)
  return call('HEXISTS', key.journal(job), 'signal:' .. name) == 1
end

local function signal(job, name, value)
  call('HSET', key.journal(job), 'signal:' .. name, value)
  wake(job)
end

-- All that the holder needs to run the lane's first job.
local function briefing(lane)
  local job = call('LINDEX', key.queue(lane), 0)
  local log, session, window, model = unpack(call('HMGET', key.lane(lane), 'log', 'log_id', 'window', 'model'))
  -- A lane's hash can outlive its log.
  log = log and call('EXISTS', key.log(log)) == 1 and log
  local records = {}
  for i, span in ipairs(log and cjson.decode(window) or {}) do
    records[i] = {span[1], call('LRANGE', key.log(log), span[1], span[2])}
  end
  local behind = call('LLEN', key.queue(lane)) - 1
  local fields, journal = call('HGETALL', key.job(job)), call('HGETALL', key.journal(job))
  return {job, fields, journal, records, now, behind, log and (session or ''), model}
end
