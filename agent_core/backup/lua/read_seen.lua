#!lua flags=no-writes
-- A dedupe key, and its job's key unless that has expired.
read(key.seen(args.id))
local job = pages[1] and key.job(pages[1].values[1]:match('%S+'))
return reading({job = job and call('EXISTS', job) == 1 and job or nil})
