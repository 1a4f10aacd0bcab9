#!lua flags=allow-oom
call('HDEL', key.workflows(), args.name)
call('PUBLISH', channel.workflows(), args.name)
