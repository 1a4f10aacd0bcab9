#!lua flags=allow-oom
call('HDEL', key.logins(), args.server)
login_changed(args.server)
