#!lua flags=no-writes
-- Returns {the identities that stand for `args.principal`, whom it stands for}, or false with no index yet.
if call('EXISTS', key.people()) == 1 and not call('ZSCORE', key.linked(), COMPLETE) then return false end
local name, identities = args.principal, {}
for _, link in ipairs(call('ZRANGE', key.linked(), '[' .. name .. ' ', '(' .. name .. '!', 'BYLEX')) do
  local identity = link:sub(#name + 2)
  -- A replica of an earlier release ends a link without taking it out of the index.
  if person_of(identity).principal == name then identities[#identities + 1] = identity end
end
return {identities, person_of(name).principal or name}
