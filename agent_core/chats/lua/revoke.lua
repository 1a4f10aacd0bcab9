#!lua flags=allow-oom
return call('HDEL', key.people(), args.identity) + call('HDEL', key.aliases(), args.identity)
