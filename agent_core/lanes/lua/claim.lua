#!lua flags=allow-oom
-- Claims up to `args.limit` lanes of `args.pools`, or with `args.suspect` one that is set aside. A principal gets no
-- more than `args.allowances` names, or else `args.allowance`. Returns {briefings, leases found lapsed,
-- suspects waiting, principals held back, milliseconds until there is more to claim}.
local memo = key.claimed(args.worker)
local lanes, lapsed, held_back = {}, 0, {}
local has_more, suspects_waiting = false, 0

local function is_served(pool)
  for _, own in ipairs(args.pools) do
    if own == pool then return true end
  end
end

-- One that has only to be ended needs no worker of its own pool, and so joins this worker's.
local function adopt_if_over(job, pool, deaths)
  local stopped, stranded = unpack(call('HMGET', key.job(job), 'stop', 'stranded'))
  if is_served(pool) then
    if stranded == pool then call('HDEL', key.job(job), 'stranded') end
  elseif stopped or stranded == pool or deaths > args.suspect_deaths then
    pool = args.pools[1]
    set_pool(job, pool)
  end
  return pool
end

-- A lane whose time has come is lined up, put off or set aside.
local function admit(lane)
  local job = call('LINDEX', key.queue(lane), 0)
  local fence = call('HGET', key.lease(lane), 'fence')
  if fence then
    -- It may be Redis that was away. A living holder gets a last chance to renew, now that it is back.
    if call('HSETNX', key.lease(lane), 'overdue', 1) == 1 then
      return call('ZADD', due, now + args.last_chance_ms, lane)
    end
    lapsed = lapsed + 1
    call('HINCRBY', key.job(job), 'deaths', 1)
    -- A holder that was only cut off from Redis takes this back when it returns.
    call('HSET', key.job(job), 'death:' .. fence, 1)
    note_change(job, 'died')
    unhold(lane, job)
  end
  call('ZREM', due, lane)
  local deaths, pool = unpack(call('HMGET', key.job(job), 'deaths', 'pool'))
  deaths = tonumber(deaths) or 0
  if pool then pool = adopt_if_over(job, pool, deaths) end
  if deaths ~= args.suspect_deaths then return line_up(lane) end
  recount(job)
  call('ZADD', suspects_of(pool), now, lane)
end

-- One lane for each principal in turn, so that a busy one cannot starve the rest.
local function take_in_rotation(pool)
  local rota, held_before = rota_of(pool), #held_back
  local owners = call('ZRANGE', rota, 0, args.limit + args.named - 1)
  local next_owner = 1
  while #lanes < args.limit and owners[next_owner] do
    local owner = owners[next_owner]
    next_owner = next_owner + 1
    local allowance = args.allowances[owner] or args.allowance
    if allowance > 0 then
      args.allowances[owner] = allowance - 1
      lanes[#lanes + 1] = call('ZPOPMIN', ready_of(owner, pool))[1]
    end
    if call('EXISTS', ready_of(owner, pool)) == 0 then
      call('ZREM', rota, owner)
    elseif allowance > 0 then
      call('ZADD', rota, now + 1, owner)
      owners[#owners + 1] = owner
    else
      held_back[#held_back + 1] = owner
    end
  end
  has_more = has_more or call('ZCARD', rota) > #held_back - held_before
end

local last_fence, last_lanes = unpack(call('HMGET', memo, 'fence', 'lanes'))
if last_fence == args.fence then
  has_more = true
  for _, lane in ipairs(cjson.decode(last_lanes)) do
    if holds(lane, args.fence) then
      extend(lane)
      lanes[#lanes + 1] = lane
    end
  end
else
  if args.suspect then
    for _, pool in ipairs(args.pools) do lanes[1] = lanes[1] or call('ZPOPMIN', suspects_of(pool))[1] end
  else
    for _, lane in ipairs(call('ZRANGE', due, '-inf', now, 'BYSCORE', 'LIMIT', 0, args.most_due)) do admit(lane) end
    for _, pool in ipairs(args.pools) do take_in_rotation(pool) end
  end
  for _, lane in ipairs(lanes) do
    local job = call('LINDEX', key.queue(lane), 0)
    stop_waiting(job)
    hold(lane, job, args.fence)
  end
  if lanes[1] then
    call('HSET', memo, 'fence', args.fence, 'lanes', cjson.encode(lanes))
    keep(memo, 3600)
  end
end

local briefings = {}
for i, lane in ipairs(lanes) do briefings[i] = briefing(lane) end
for _, pool in ipairs(args.pools) do suspects_waiting = suspects_waiting + call('ZCARD', suspects_of(pool)) end
local next_due = has_more and now or call('ZRANGE', due, 0, 0, 'WITHSCORES')[2]
return {briefings, lapsed, suspects_waiting, held_back, next_due and math.max(0, next_due - now) or false}
