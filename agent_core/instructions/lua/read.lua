#!lua flags=no-writes
-- A package's record, one of its files, and if asked the paths of all.
return {
  call('HGET', key.instructions(), args.name),
  call('HGET', key.package(args.id), args.path),
  args.with_paths and call('HKEYS', key.package(args.id)) or {},
}
