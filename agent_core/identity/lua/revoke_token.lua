#!lua flags=allow-oom
end_token(args.digest)
