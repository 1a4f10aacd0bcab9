#!lua
-- Dedupes and appends a job in one step, and claims its lane if it is free and `args.fence` is given.
-- Returns {verdict, job, status, result, position of the lane's frames, briefing}.
local lane = args.lane

local function receipt(verdict, job, at)
  local status, result = unpack(call('HMGET', key.job(job), 'status', 'result'))
  return {verdict, job, status, result, at, holds(lane, args.fence) and briefing(lane) or false}
end

local job = args.seen and call('GET', key.seen(args.seen))
local repeated = job and call('EXISTS', key.job(job)) == 1
if not repeated then job = args.job end
local verdict = job == args.job and 'new' or 'repeat'

local request, at, digest, status = unpack(call('HMGET', key.job(job), 'request', 'at', 'digest', 'status'))
-- This very call, resent after its reply was lost.
if job == args.job and status or request == args.job then return receipt(verdict, job, tonumber(at)) end
if repeated and digest ~= args.digest then return {'conflict'} end
if repeated and status ~= 'failed' then return receipt('joined', job, position(lane)) end

if args.join_only then return {'refused'} end
local waiting = call('LLEN', key.queue(lane)) - call('EXISTS', key.lease(lane))
if waiting >= args.max_queued and not args.result then return {'full'} end

at = position(lane)
if repeated then
  revive(job)
else
  call('HSET', key.job(job), 'v', 1, 'kind', args.kind, 'lane', lane, 'owner', args.owner,
    'payload', args.payload, 'digest', args.digest, 'keep_secs', args.keep_secs)
  if args.seen then call('SET', key.seen(args.seen), job, 'EX', args.seen_secs) end
end
call('HSET', key.job(job), 'request', args.job, 'at', at, 'accepted_at', now)
emit(lane, job, args.accepted)

if args.result then
  -- Answered already, so it passes the queue.
  if args.stops then stop(args.stops) end
  conclude(lane, job, 'done', args.result)
elseif enqueue(lane, job) then
  if args.fence then hold(lane, args.fence) else schedule(lane, now) end
end
return receipt(verdict, job, at)
