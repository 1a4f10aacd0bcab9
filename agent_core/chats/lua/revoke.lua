#!lua flags=allow-oom
unindex(args.identity, person_of(args.identity))
call('DEL', key.chat(args.identity))
return call('HDEL', key.people(), args.identity) + call('HDEL', key.aliases(), args.identity)
