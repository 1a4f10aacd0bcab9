#!lua flags=allow-oom
-- Adds a process's batch of counts to the bucket of its time in each span, unless that batch is in already.
local mark = key.counted(args.process)
if args.number <= (tonumber(call('GET', mark)) or 0) then return end
call('SET', mark, args.number, 'EX', args.repeat_secs)

local at = math.floor((now - args.age_ms) / 1000)
for _, span in ipairs(args.spans) do
  local start = at - at % span.step_secs
  local bucket = key.activity(span.step_secs .. ':' .. start)
  for name, count in pairs(args.counts) do call('HINCRBY', bucket, name, count) end
  call('EXPIREAT', bucket, start + span.step_secs * (span.steps + 1))
end
