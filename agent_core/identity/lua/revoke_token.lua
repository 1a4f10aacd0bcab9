#!lua flags=allow-oom
call('HDEL', key.tokens(), args.digest)
call('PUBLISH', channel.revoked(), args.digest)
