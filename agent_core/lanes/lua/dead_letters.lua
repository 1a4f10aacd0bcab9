#!lua flags=no-writes
-- Returns the newest dead letters, as {job, when it expires, ...}.
return call('ZRANGE', key.dead(), '+inf', now, 'BYSCORE', 'REV', 'LIMIT', 0, args.limit, 'WITHSCORES')
