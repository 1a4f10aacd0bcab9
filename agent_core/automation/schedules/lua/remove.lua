#!lua flags=allow-oom
stop_runs(nil, args.lanes .. args.id, nil, true)
drop(args.id)
