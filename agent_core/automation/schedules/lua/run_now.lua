#!lua
-- Starts a run that no instant calls for. Returns 'started', 'gone', or 'busy' if it would have been skipped.
local new = args.new
if call('EXISTS', key.job(new.job)) == 1 then return 'started' end
local timer, lane = timer_of(args.id)
if not timer then return 'gone' end
if args.overlap == 'skip' and is_running(lane) or is_full(new) then return 'busy' end
start_runs(timer, lane, {new}, args.overlap)
return 'started'
