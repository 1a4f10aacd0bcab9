#!lua flags=no-writes
-- A job that its lane's reading did not hold, with the facts that tell whether it belongs in the backup.
local job = args.id
local lane, ended_at, request = unpack(call('HMGET', key.job(job), 'lane', 'ended_at', 'request'))
if not lane then return reading({}) end
read(key.job(job), true)
read(key.journal(job), true)
read_member(key.dead(), job)
if not ended_at then add(key.queue(lane), 'list', {job}) end
return reading({lane = key.lane(lane), ended_at = tonumber(ended_at), retried = request and request ~= job})
