#!lua
-- Adds files to a package that is not live yet. It expires if its command dies.
for path, content in pairs(args.files) do call('HSET', key.package(args.upload), path, content) end
keep(key.package(args.upload), args.keep_secs)
