#!lua
-- Stores a timer, unless its id has one. Returns its reading, or false if the principal has `args.most`.
local function is_at_cap()
  return call('ZCARD', index) >= args.most
end

-- Finished schedules give way, the oldest first, and so do ids whose timers an erasure took.
local function make_room()
  for _, id in ipairs(call('ZRANGE', index, '(0', '+inf', 'BYSCORE', 'LIMIT', 0, 100)) do
    if is_at_cap() and not is_running(args.lanes .. id) then drop(id) end
  end
  for _, id in ipairs(is_at_cap() and call('ZRANDMEMBER', index, 100) or {}) do
    if not timer_of(id) then drop(id) end
  end
end

if timer_of(args.id) then return reading(args.id) end
if call('EXISTS', key.queue(args.new.lane)) == 1 then drop(args.id) end
if is_at_cap() then make_room() end
if is_at_cap() then return false end

call('ZADD', index, 0, args.id)
create(args.new)
-- Even if its time has come meanwhile, it is no job that waits for a worker.
call('HSET', key.job(args.new.job), 'status', 'waiting', 'parkings', 0)
enqueue(args.new.lane, args.new.job)
return reading(args.id)
