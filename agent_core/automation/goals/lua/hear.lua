#!lua flags=allow-oom
-- Returns the person's next message after the `args.heard` that a goal's holder has read, if there is one.
-- If not, and the goal is `args.closing`, no more are taken: what was accepted is then never passed over.
if not holds(args.lane, args.fence) then return false end
local index = key.goals(args.principal)
if call('TTL', index) < args.index_secs then keep(index, args.index_secs) end

local said = call('HGET', key.journal(args.job), 'signal:said:' .. args.heard)
if args.closing and not said then
  local inbox = inbox_of(args.job)
  inbox.closed = true
  store_inbox(args.job, inbox)
end
return said
