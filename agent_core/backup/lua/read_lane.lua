#!lua flags=no-writes
-- The moving parts of `args.lanes` at one instant. A log is only appended to, so its length stands for the rest.
for _, lane in ipairs(args.lanes) do
  read(key.lane(lane), true)
  read(key.frames(lane), true)
  read(key.queue(lane), true)
  for _, job in ipairs(call('LRANGE', key.queue(lane), 0, -1)) do
    read(key.job(job), true)
    read(key.journal(job), true)
  end
  local log = call('HGET', key.lane(lane), 'log')
  if log then
    read(key.log(log))
    read(key.session(log), true)
  end
  -- A held lane's time is only the end of its lease.
  if call('EXISTS', key.lease(lane)) == 0 then read_member(due, lane) end
end
return reading({})
