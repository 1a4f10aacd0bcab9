#!lua flags=allow-oom
call('HDEL', key.secrets(), args.name)
announce()
