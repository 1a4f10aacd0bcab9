#!lua flags=allow-oom
-- Claims up to `args.limit` lanes that are due, or with `args.suspect` one that is set aside.
-- Returns {briefings, leases found lapsed, suspects waiting, milliseconds until the next lane is due}.
local memo = key.claimed(args.worker)
local lanes, lapsed = {}, 0

-- Returns whether a due lane can be claimed now. One that cannot is put off or set aside.
local function admit(lane)
  local job = call('LINDEX', key.queue(lane), 0)
  local fence = call('HGET', key.lease(lane), 'fence')
  if fence then
    -- It may be Redis that was away. A living holder gets a last chance to renew, now that it is back.
    if call('HSETNX', key.lease(lane), 'overdue', 1) == 1 then
      call('ZADD', due, now + args.last_chance_ms, lane)
      return false
    end
    lapsed = lapsed + 1
    call('HINCRBY', key.job(job), 'deaths', 1)
    -- A holder that was only cut off from Redis takes this back when it returns.
    call('HSET', key.job(job), 'death:' .. fence, 1)
    unhold(lane, job)
  end
  if tonumber(call('HGET', key.job(job), 'deaths')) ~= args.suspect_deaths then return true end
  call('ZREM', due, lane)
  call('ZADD', suspects, now, lane)
  return false
end

local last_fence, last_lanes = unpack(call('HMGET', memo, 'fence', 'lanes'))
if last_fence == args.fence then
  for _, lane in ipairs(cjson.decode(last_lanes)) do
    if holds(lane, args.fence) then
      extend(lane)
      lanes[#lanes + 1] = lane
    end
  end
else
  if args.suspect then
    lanes[1] = call('ZPOPMIN', suspects)[1]
  else
    for _, lane in ipairs(call('ZRANGE', due, '-inf', now, 'BYSCORE', 'LIMIT', 0, args.limit)) do
      if admit(lane) then lanes[#lanes + 1] = lane end
    end
  end
  for _, lane in ipairs(lanes) do hold(lane, args.fence) end
  if lanes[1] then
    call('HSET', memo, 'fence', args.fence, 'lanes', cjson.encode(lanes))
    keep(memo, 3600)
  end
end

local briefings = {}
for i, lane in ipairs(lanes) do briefings[i] = briefing(lane) end
local next_due = call('ZRANGE', due, 0, 0, 'WITHSCORES')[2]
return {briefings, lapsed, call('ZCARD', suspects), next_due and math.max(0, next_due - now) or false}
