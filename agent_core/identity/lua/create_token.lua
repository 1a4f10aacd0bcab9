#!lua
issue(args.digest, args.grant)
