#!lua flags=allow-oom
if call('GET', key.seen(args.seen)) == args.job then call('DEL', key.seen(args.seen)) end
