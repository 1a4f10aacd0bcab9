-- Needs queue.lua. The job's journal is the one record of an answer.

-- A request that can still be answered: what is asked, its job and its lane, and the time that is left.
local function open_request(id)
  local job, lane, grant, about, expires_at =
    unpack(call('HMGET', key.approval(id), 'job', 'lane', 'grant', 'about', 'expires_at'))
  if not job or now >= tonumber(expires_at) or has_signal(job, id) then return end
  local status, result, stopped = unpack(call('HMGET', key.job(job), 'status', 'result', 'stop'))
  if not status or result or stopped then return end
  return {id = id, job = job, lane = lane, grant = grant, about = about, ms_left = expires_at - now}
end

-- Those of `lane`, or of the whole shard, oldest first.
local function open_requests(lane)
  local ids = {}
  if lane then
    local job = call('LINDEX', key.queue(lane), 0)
    ids = cjson.decode(job and call('HGET', key.job(job), 'requests') or '[]')
  else
    ids = call('ZRANGE', key.approvals(), now, '+inf', 'BYSCORE', 'LIMIT', 0, args.most)
  end
  local requests = {}
  for _, id in ipairs(ids) do requests[#requests + 1] = open_request(id) end
  return requests
end

local function standing_grants(lane)
  return cjson.decode(call('HGET', key.lane(lane), 'always') or '{}')
end
