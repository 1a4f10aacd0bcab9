#!lua flags=allow-oom
-- Takes or renews a post's lease, or without `args.report` gives it up. Returns whether it is held.
local lease = key.lease(args.lane)
if call('EXISTS', lease) == 1 and not holds(args.lane, args.fence) then return 0 end
if not args.report then
  call('DEL', lease)
  return 0
end
call('HSET', lease, 'fence', args.fence, 'report', args.report)
call('PEXPIRE', lease, args.lease_ms)
return 1
