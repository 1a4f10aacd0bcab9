#!lua flags=allow-oom
return charge(args.principal, args.charge)
