#!lua flags=no-writes
-- Returns {number, job, its fields, some of its journal} for each of a principal's goals, newest first,
-- or for `args.number` alone, and then with its trace.
local found = {}
local listed = call('ZRANGE', key.goals(args.principal), args.number or '+inf', args.number or '-inf',
  'BYSCORE', 'REV', 'WITHSCORES')
for i = 1, #listed, 2 do
  local job, journal = listed[i], {}
  for _, name in ipairs(call('HKEYS', key.journal(job))) do
    if name == 'state' or name == 'inbox' or (args.number and name:find('^trace:')) then
      journal[#journal + 1] = name
      journal[#journal + 1] = call('HGET', key.journal(job), name)
    end
  end
  local fields = call('HGETALL', key.job(job))
  if fields[1] then found[#found + 1] = {tonumber(listed[i + 1]), job, fields, journal} end
end
return found
