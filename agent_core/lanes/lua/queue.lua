-- A lane is in the due index exactly while its queue is not empty. The job that runs stays at the head.
local due, suspects = key.due('default'), key.due('suspects')

local function holds(lane, fence)
  return fence and call('HGET', key.lease(lane), 'fence') == fence
end

local function schedule(lane, at)
  call('ZADD', due, at, lane)
  call('PUBLISH', channel.wake(), KEYS[1])
end

-- Returns whether the job is first in its lane, in which case the caller claims or schedules the lane.
local function enqueue(lane, job)
  call('HSET', key.job(job), 'status', 'queued')
  call('ZADD', key.waiting(), now, job)
  return call('RPUSH', key.queue(lane), job) == 1
end

-- Makes a failed job ready to be enqueued again, with its journal.
local function revive(job)
  call('HDEL', key.job(job), 'result', 'cause', 'ended_at', 'stop', 'deaths')
  call('PERSIST', key.job(job))
  call('PERSIST', key.journal(job))
  call('ZREM', key.dead(), job)
end

local function extend(lane)
  call('HDEL', key.lease(lane), 'overdue')
  call('ZADD', due, now + args.lease_ms, lane)
end

local function hold(lane, fence)
  call('HSET', key.lease(lane), 'fence', fence, 'written', 0)
  extend(lane)
  local job = call('LINDEX', key.queue(lane), 0)
  call('HSET', key.job(job), 'status', 'running')
  call('HINCRBY', key.job(job), 'attempts', 1)
  call('ZREM', key.waiting(), job)
end

-- Frees the lane of its holder, and leaves the job first in line.
local function unhold(lane, job)
  call('DEL', key.lease(lane))
  call('HSET', key.job(job), 'status', 'queued')
  call('ZADD', key.waiting(), call('HGET', key.job(job), 'accepted_at'), job)
end

-- All that the holder needs to run the lane's first job.
local function briefing(lane)
  local job = call('LINDEX', key.queue(lane), 0)
  local log, window = unpack(call('HMGET', key.lane(lane), 'log', 'window'))
  local records = {}
  for i, span in ipairs(log and cjson.decode(window) or {}) do
    records[i] = {span[1], call('LRANGE', key.log(log), span[1], span[2])}
  end
  local behind = call('LLEN', key.queue(lane)) - 1
  return {job, call('HGETALL', key.job(job)), call('HGETALL', key.journal(job)), records, now, behind}
end
