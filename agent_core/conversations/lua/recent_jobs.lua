#!lua flags=no-writes
-- The ids of the lane's last jobs, from its queue and its frames, in no order. Some may have expired.
local ids, seen, room = {}, {}, args.most_bytes

local function add(job)
  if job and not seen[job] then seen[job], ids[#ids + 1] = true, job end
end

add(call('LINDEX', key.queue(args.lane), 0))
for _, job in ipairs(call('LRANGE', key.queue(args.lane), -args.most, -1)) do add(job) end
for index = 0, call('LLEN', key.frames(args.lane)) - 1 do
  if #ids >= args.most or room <= 0 then break end
  local frame = call('LINDEX', key.frames(args.lane), index)
  room = room - #frame
  add(frame:match('"turn_id":"(%x+)"'))
end
return ids
