#!lua flags=allow-oom
stop(args.job)
