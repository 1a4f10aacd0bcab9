#!lua flags=allow-oom
call('HDEL', key.instructions(), args.name)
call('UNLINK', key.package(args.id))
call('PUBLISH', channel.instructions(), '')
