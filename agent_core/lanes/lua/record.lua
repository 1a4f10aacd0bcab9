#!lua flags=allow-oom
-- A holder's write in mid-job: live text, journal entries and frames. Returns as renew.lua does.
local lane, job = args.lane, args.job
if not holds(lane, args.fence) then return 'lost' end

-- What a child does to the world, its ancestors have done too.
local function mark_ancestors()
  local parent = call('HGET', key.job(job), 'parent')
  while parent and call('EXISTS', key.journal(parent)) == 1 do
    call('HSET', key.journal(parent), 'began:' .. job, '{}')
    parent = call('HGET', key.job(parent), 'parent')
  end
end

if args.number > tonumber(call('HGET', key.lease(lane), 'written')) then
  if args.live then announce(lane, job, args.live) end
  for name, value in pairs(args.entries) do
    call('HSET', key.journal(job), name, value)
    if name:find('^began:') then mark_ancestors() end
  end
  for _, frame in ipairs(args.frames) do emit(lane, job, frame) end
  note_spans(job)
  -- Text alone writes nothing, so streaming never waits for the disk.
  if next(args.entries) or args.frames[1] then call('HSET', key.lease(lane), 'written', args.number) end
end
return call('HEXISTS', key.job(job), 'stop') == 1 and 'stop' or 'held'
