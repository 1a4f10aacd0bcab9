#!lua flags=allow-oom
-- A renewal names the login that it replaces in `args.before`. Its old refresh token is spent, hence the flag.
if schema.fingerprint ~= args.fingerprint then return 'other_key' end
local id, renewal = login_id(args.server), type(args.before) == 'string'
if id == args.id then return 'stored' end
if renewal and id ~= args.before then return 'changed' end
call('HSET', key.logins(), args.server, args.record)
-- A hint ends each replica's pause between tries, and a try may bring another renewal.
if renewal then call('DEL', key.refreshing(args.server)) else login_changed(args.server) end
return 'stored'
