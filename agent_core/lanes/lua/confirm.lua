#!lua flags=allow-oom
return call('EXISTS', key.job(args.job))
