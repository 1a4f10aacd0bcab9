#!lua flags=allow-oom
-- A renewal names the login that it replaces in `args.before`. Its old refresh token is spent, hence the flag.
if schema.fingerprint ~= args.fingerprint then return 'other_key' end
if type(args.before) == 'string' and login_id(args.server) ~= args.before then return 'changed' end
call('HSET', key.logins(), args.server, args.record)
login_changed(args.server)
return 'stored'
