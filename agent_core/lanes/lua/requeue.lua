#!lua
-- Puts a dead letter at the end of its lane. Returns 0 if the job is no dead letter.
local job = args.job
local lane, status, request = unpack(call('HMGET', key.job(job), 'lane', 'status', 'request'))
if request == args.request then return 1 end
if status ~= 'failed' or not call('ZSCORE', key.dead(), job) then return 0 end

revive(job)
call('HSET', key.job(job), 'request', args.request, 'accepted_at', now)
enqueue(lane, job)
return 1
