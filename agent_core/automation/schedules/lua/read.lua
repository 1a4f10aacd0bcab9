#!lua flags=no-writes
-- Returns {the time, readings, how many ids it looked at}: for `args.id`, or for a page of the index.
local ids = args.id and {args.id} or call('ZRANGE', index, args.first, args.first + args.count - 1)
local readings = {}
for _, id in ipairs(ids) do
  local found = reading(id)
  if found then readings[#readings + 1] = found end
end
return {now, readings, #ids}
