#!lua flags=no-writes
-- For each of `args.skills`: {its failed calls in a row, milliseconds until it admits a call or -1 if closed}.
local states = {}
for i, skill in ipairs(args.skills) do
  local failures, wait = 0, -1
  local flat = call('HGETALL', key.breaker(skill))
  for j = 1, #flat, 2 do
    if flat[j] == 'admits_at' then wait = math.max(flat[j + 1] - now, 0) end
    if flat[j]:find('^failed:') then failures = failures + 1 end
  end
  states[i] = {failures, wait}
end
return states
