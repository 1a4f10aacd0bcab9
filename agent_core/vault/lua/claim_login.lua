#!lua flags=allow-oom
-- One that could not seal the new tokens must not spend the old.
if schema.fingerprint ~= args.fingerprint then return 'other_key' end
if login_id(args.server) ~= args.id then return 'changed' end
local holder = call('GET', key.refreshing(args.server))
if holder and holder ~= args.holder then return 'busy' end
call('SET', key.refreshing(args.server), args.holder, 'EX', args.secs)
return 'claimed'
