#!lua flags=allow-oom
-- Moves its owner's waiting jobs into the holder's journal: those in `args.modes`, and those of its
-- own bundle. Returns all that it has ever taken, or false if the lease is lost.
local lane, job = args.lane, args.job
if not holds(lane, args.fence) then return false end

local owner, own_bundle, stopped = unpack(call('HMGET', key.job(job), 'owner', 'bundle', 'stop'))
local taken = {}
while call('HEXISTS', key.journal(job), 'merged:' .. #taken) == 1 do
  taken[#taken + 1] = call('HGET', key.journal(job), 'merged:' .. #taken)
end

for _, other in ipairs(call('LRANGE', key.queue(lane), 1, -1)) do
  local whose, mode, bundle, payload, begun =
    unpack(call('HMGET', key.job(other), 'owner', 'mode', 'bundle', 'payload', 'attempts'))
  -- Nothing passes a job that has no mode, such as /new, or its own owner's earlier job.
  if stopped or not mode or #taken >= args.most then break end
  if whose == owner then
    local bundled = bundle and bundle == own_bundle
    if begun or not (args.modes[mode] or bundled) then break end
    local entry = string.format('{"step":%d,"payload":', args.step) .. payload .. '}'
    call('HSET', key.journal(job), 'merged:' .. #taken, entry)
    taken[#taken + 1] = entry
    call('LREM', key.queue(lane), 1, other)
    stop_waiting(other)
    conclude(lane, other, 'done', '{"type":"done","full_response":"","merged_into":"' .. job .. '"}')
  end
end
return taken
