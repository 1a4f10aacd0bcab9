#!lua
-- Dedupes and appends a job in one step, and claims its lane if it is free and `args.fence` is given.
-- Returns {verdict, job, status, result, position of the lane's frames, briefing}.
local new = args.new
local lane = new.lane

local function receipt(verdict, job, at)
  local status, result = unpack(call('HMGET', key.job(job), 'status', 'result'))
  -- A redelivery's twin may have expired.
  return {verdict, job, status or 'done', result, at, holds(lane, args.fence) and briefing(lane) or false}
end

local function in_bundle(job)
  local speaker, bundle = unpack(call('HMGET', key.job(job), 'speaker', 'bundle'))
  return speaker == new.speaker and bundle == new.bundle
end

local function bundle_is_here()
  for _, job in ipairs(call('LRANGE', key.queue(lane), 0, -1)) do
    if in_bundle(job) then return true end
  end
end

-- A pool's caps span all shards, so from here on the caller has to count them all.
local function is_crowded(shares, pool)
  local own = tonumber(call('HGET', key.load(pool), new.owner)) or 0
  return own >= shares.own or call('ZCARD', key.waiting(pool)) >= shares.all
end

-- `last_files` numbers the last of its messages that has any, as turn/entries.py does.
local function is_reading(job)
  local last = call('HGET', key.job(job), 'last_files')
  return last and call('HEXISTS', key.journal(job), 'heard:' .. last) == 0
end

local function apply_mode()
  local mode = call('HGET', key.lane(lane), 'mode:' .. new.speaker) or new.mode
  call('HSET', key.job(new.job), 'mode', mode)
  if new.bundle then call('HSET', key.job(new.job), 'bundle', new.bundle) end
  if new.apart then call('HSET', key.job(new.job), 'apart', 1) end
  if new.has_files then call('HSET', key.job(new.job), 'last_files', 0) end
  local first = mode == 'interrupt' and call('LINDEX', key.queue(lane), 0)
  if not first then return end
  -- One that has not begun or is reading will take this job in, and a command is left to finish.
  local speaker, begun, merges = unpack(call('HMGET', key.job(first), 'speaker', 'attempts', 'mode'))
  if speaker == new.speaker and begun and merges and not (in_bundle(first) or is_reading(first)) then
    stop(first)
  end
end

-- Its first record may be long in coming, or never come. A log gives the list a longer life.
local function list_conversation()
  local list = key.conversations()
  if call('ZADD', list, now, lane) == 1 then
    -- Lanes expire in no order. Trying a few at each addition keeps the dead entries a minority.
    for _, other in ipairs(call('ZRANDMEMBER', list, 3)) do
      if call('EXISTS', key.lane(other), key.queue(other)) == 0 then call('ZREM', list, other) end
    end
    if call('ZCARD', list) == 1 then call('EXPIRE', list, args.retention_secs, 'NX') end
  end
  call('EXPIRE', list, args.retention_secs, 'GT')
end

local job = twin_of(new)
local repeated = job and (not new.digest or call('EXISTS', key.job(job)) == 1)
if not repeated then job = new.job end
local verdict = job == new.job and 'new' or 'repeat'

local request, at, digest, status = unpack(call('HMGET', key.job(job), 'request', 'at', 'digest', 'status'))
-- This very call, resent after its reply was lost.
if job == new.job and status or request == new.job then return receipt(verdict, job, tonumber(at)) end
if repeated and new.digest and digest ~= new.digest then return {'conflict'} end
if repeated and not (new.digest and status == 'failed') then return receipt('joined', job, position(lane)) end
if new.subject and (call('GET', key.seen(new.subject)) or ''):match(' (.*)') == new.version then
  return receipt('joined', job, position(lane))
end

local stand_in = waiting_in_place_of(new)
if stand_in then return receipt('joined', stand_in, position(lane)) end

if new.straggler and not bundle_is_here() then return {'stray'} end
if args.join_only then return {'refused'} end
local runs_at_once = args.fence and not new.not_before and call('EXISTS', key.queue(lane)) == 0
if not (runs_at_once or args.result) then
  if is_full(new) then return {'full'} end
  local pool = new.pool or pool_at_head(lane)
  if args.shares and is_crowded(args.shares, pool) then return {'crowded', pool} end
end

at = position(lane)
if repeated then
  revive(job)
  set_pool(job, new.pool)
else
  create(new)
end
call('HSET', key.job(job), 'request', new.job, 'at', at, 'accepted_at', math.max(now, new.not_before or 0))
if new.speaker then call('HSET', key.job(job), 'speaker', new.speaker) end
if new.subject then call('SET', key.seen(new.subject), job .. ' ' .. new.version, 'EX', new.seen_secs) end
emit(lane, job, args.accepted)
if new.listed then list_conversation() end

if args.result then
  -- Answered already, so it passes the queue.
  if args.stops then stop(args.stops) end
  if args.chooses then call('HSET', key.lane(lane), 'mode:' .. new.speaker, args.chooses) end
  conclude(lane, job, args.status, args.result)
  start_sequels(job)
else
  if new.mode then apply_mode() end
  if runs_at_once then
    call('RPUSH', key.queue(lane), job)
    hold(lane, job, args.fence)
  else
    enqueue(lane, job)
  end
end
return receipt(verdict, job, at)
