-- How a job comes to be, from its spec in specs.py. Needs queue.lua and ending.lua.

local function twin_of(new)
  return new.seen and call('GET', key.seen(new.seen))
end

-- A job that has not begun will see all that the new one would.
local function waiting_in_place_of(new)
  local last = new.unless_waiting and call('LINDEX', key.queue(new.lane), -1)
  return last and call('HEXISTS', key.job(last), 'attempts') == 0 and last
end

local function is_full(new)
  local waiting = call('LLEN', key.queue(new.lane)) - call('EXISTS', key.lease(new.lane))
  return waiting >= (new.max_queued or args.max_queued)
end

local function create(new)
  -- A caller that retries is owed the first answer. A platform that redelivers is not.
  local keep_secs = math.max(args.retention_secs, new.digest and new.seen_secs or 0)
  call('HSET', key.job(new.job), 'v', 1, 'kind', new.kind, 'lane', new.lane, 'owner', new.owner,
    'payload', new.payload, 'digest', new.digest or '', 'keep_secs', keep_secs, 'accepted_at', now)
  if new.not_before and new.not_before > now then
    -- Its age counts from then, so that the wait it asked for is not taken for a backlog.
    call('HSET', key.job(new.job), 'status', 'waiting', 'not_before', new.not_before, 'accepted_at', new.not_before)
  end
  if new.pool then set_pool(new.job, new.pool) end
  for name, entry in pairs(new.journal or {}) do call('HSET', key.journal(new.job), name, entry) end
  if new.trace then call('HSET', key.job(new.job), 'trace', new.trace) end
  if new.seen then call('SET', key.seen(new.seen), new.job, 'EX', new.seen_secs) end
end

-- Starts the jobs that follow from one that has ended. Nobody is there to be refused.
local function start_sequels(job)
  for _, new in ipairs(args.sequels) do
    if not (twin_of(new) or waiting_in_place_of(new)) then
      create(new)
      relate(job, new.job)
      call('HSET', key.job(new.job), 'follows', job)
      if is_full(new) then
        conclude(new.lane, new.job, 'failed', '{"type":"error","code":"QUEUE_FULL","message":"Its lane was full."}')
      else
        enqueue(new.lane, new.job)
      end
    end
  end
end
