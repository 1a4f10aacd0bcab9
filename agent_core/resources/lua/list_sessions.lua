#!lua flags=no-writes
-- Entries of logs.lua's list that sort before `args.before`, newest first, each with its count of turns.
local from = args.before and '(' .. args.before or '+'
local found = {}
for i, entry in ipairs(call('ZRANGE', key.logs(args.principal), from, '-', 'BYLEX', 'REV', 'LIMIT', 0, args.most)) do
  found[i] = {entry, call('LLEN', key.log(entry:match(' (%S+) ')))}
end
return found
