-- The ways in which a job ends. Needs frames.lua and queue.lua.

local function conclude(lane, job, status, result)
  call('HSET', key.job(job), 'status', status, 'result', result, 'ended_at', now)
  local secs = tonumber(call('HGET', key.job(job), 'keep_secs'))
  if status == 'failed' then
    secs = math.max(secs, args.dead_letter_secs)
    keep(key.journal(job), secs)
    call('ZREMRANGEBYSCORE', key.dead(), '-inf', now)
    call('ZADD', key.dead(), now + args.dead_letter_secs * 1000, job)
    keep(key.dead(), args.dead_letter_secs)
  else
    call('DEL', key.journal(job))
  end
  keep(key.job(job), secs)
  emit(lane, job, result)
end

-- A job that has not begun ends here. One that has is flagged, and its holder records what it did.
local function stop(job)
  local lane, status, attempts = unpack(call('HMGET', key.job(job), 'lane', 'status', 'attempts'))
  if status ~= 'queued' and status ~= 'running' then return end
  if attempts and call('LINDEX', key.queue(lane), 0) == job then
    call('HSET', key.job(job), 'stop', 1)
    call('PUBLISH', channel.stop(), job)
    return
  end
  call('LREM', key.queue(lane), 1, job)
  call('ZREM', key.waiting(), job)
  if call('EXISTS', key.queue(lane)) == 0 then call('ZREM', due, lane) end
  conclude(lane, job, 'cancelled', '{"type":"aborted"}')
end
