-- A schedule is a timer: one parked job, whose journal holds what schedule.py reads. Its runs have a lane beside it.
-- A principal's index scores each with when it expires, or zero. Needs the lanes' queue, ending and starting.
local index = key.schedules(args.principal)

local function runs_of(lane)
  return lane .. '/runs'
end

-- A backup reads the index after the timers, so a restored store may have either without the other.
local function timer_of(id)
  local lane = args.lanes .. id
  return call('ZSCORE', index, id) and call('LINDEX', key.queue(lane), 0), lane
end

local function reading(id)
  local timer, lane = timer_of(id)
  return timer and {call('HGETALL', key.journal(timer)), call('LLEN', key.queue(runs_of(lane)))}
end

local function note(timer, run)
  local number = call('HINCRBY', key.journal(timer), 'runs', 1)
  call('HSET', key.journal(timer), 'run:' .. number, string.format('{"ended_ms":%d,', now) .. run:sub(2))
  local oldest = number - args.history
  while call('HDEL', key.journal(timer), 'run:' .. oldest) == 1 do oldest = oldest - 1 end
end

local function note_unrun(timer, due_ms, status, why)
  note(timer, string.format('{"due_ms":%d,"status":"%s","note":"%s"}', due_ms, status, why))
end

local function revise(timer, fields)
  for name, value in pairs(fields) do call('HSET', key.journal(timer), name, value) end
  call('HINCRBY', key.journal(timer), 'revision', 1)
end

-- The last first, or each would start as the one before it ends. One that has begun notes its own end.
local function stop_runs(timer, lane, why, even_begun)
  local runs = call('LRANGE', key.queue(runs_of(lane)), 0, -1)
  for i = #runs, 1, -1 do
    local begun, due_ms = unpack(call('HMGET', key.job(runs[i]), 'attempts', 'due'))
    if timer and not begun then note_unrun(timer, due_ms, 'cancelled', why) end
    if even_begun or not begun then stop(runs[i]) end
  end
end

local function is_running(lane)
  return call('EXISTS', key.queue(runs_of(lane))) == 1
end

-- Runs that come together follow each other, whatever the policy. Returns how many it started.
local function start_runs(timer, lane, runs, overlap)
  if not runs[1] then return 0 end
  if overlap == 'replace' then stop_runs(timer, lane, 'A later run took its place.', true) end
  local skips, started = overlap == 'skip' and is_running(lane), 0
  for _, new in ipairs(runs) do
    if skips or is_full(new) then
      note_unrun(timer, new.due, 'skipped', skips and 'The run before had not ended.' or 'Too many runs were waiting.')
    else
      create(new)
      call('HSET', key.job(new.job), 'due', new.due)
      enqueue(new.lane, new.job)
      started = started + 1
    end
  end
  return started
end

-- At once, so that its id is free again. A holder finds that it has lost its lease.
local function drop(id)
  local lane = args.lanes .. id
  for _, timer in ipairs(call('LRANGE', key.queue(lane), 0, -1)) do
    stop_waiting(timer)
    leave_line(lane, timer)
    call('UNLINK', key.job(timer), key.journal(timer))
  end
  call('DEL', key.queue(lane), key.lease(lane), key.lane(lane), key.frames(lane))
  call('ZREM', due, lane)
  return call('ZREM', index, id)
end
