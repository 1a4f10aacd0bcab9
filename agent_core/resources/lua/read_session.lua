#!lua flags=no-writes
-- The end of the principal's log `args.id`, or of `args.lane`'s current log, up to the record `args.before`.
-- Returns {the log's id, the number of records before these, the records newest first}, or false.
local id, log
if args.id then
  local entry = call('ZRANGE', key.logs(args.principal), '[' .. args.id .. ' ', '(' .. args.id .. '!', 'BYLEX')[1]
  id, log = args.id, entry and entry:match(' (%S+) ')
else
  id, log = unpack(call('HMGET', key.lane(args.lane), 'log_id', 'log'))
end
local length = log and call('LLEN', key.log(log)) or 0
if length == 0 then return false end

local first, records, room = math.min(args.before or length, length), {}, args.most_bytes
while first > 0 and #records < args.most and room > 0 do
  first = first - 1
  records[#records + 1] = call('LINDEX', key.log(log), first)
  room = room - #records[#records]
end
return {id, first, records}
