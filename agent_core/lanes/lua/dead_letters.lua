#!lua flags=no-writes
-- Returns the newest dead letters, each as {job, its fields}.
local letters = {}
for i, job in ipairs(call('ZRANGE', key.dead(), '+inf', now, 'BYSCORE', 'REV', 'LIMIT', 0, args.limit)) do
  letters[i] = {job, call('HGETALL', key.job(job))}
end
return letters
