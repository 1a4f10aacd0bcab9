#!lua flags=allow-oom
if call('GET', key.refreshing(args.server)) == args.holder then call('DEL', key.refreshing(args.server)) end
