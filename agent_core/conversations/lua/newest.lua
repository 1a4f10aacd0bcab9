#!lua flags=no-writes
-- {lane, when it was last used, ...}: `args.most` from before `args.before`, and all of that very instant.
local list = key.conversations()
local ties = args.before and call('ZCOUNT', list, args.before, args.before) or 0
return call('ZRANGE', list, args.before or '+inf', '-inf', 'BYSCORE', 'REV', 'LIMIT', 0, args.most + ties, 'WITHSCORES')
