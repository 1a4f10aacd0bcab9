#!lua flags=allow-oom
-- Drops the uploads that did not become live.
for _, change in ipairs(args.changes) do call('UNLINK', key.package(change.upload)) end
