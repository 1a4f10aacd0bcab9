#!lua flags=allow-oom
return call('HGETALL', key.job(args.job))
