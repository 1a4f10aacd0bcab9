#!lua flags=no-writes
-- The first page of each of `args.keys`, or with `args.cursor` a later page of one.
for _, name in ipairs(args.keys) do read(name) end
return reading({})
