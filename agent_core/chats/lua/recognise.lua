#!lua flags=allow-oom
-- Returns {principal, role, whether approved, the wait that the principal's quota imposes,
-- the identity's alias, the principal's alias}.
local kept = call('HGET', key.aliases(), args.identity)
-- The platform may hide the alias later, and the config would then no longer know them.
if args.keep_alias then
  if kept ~= args.alias then call('HSET', key.aliases(), args.identity, args.alias) end
elseif args.alias and kept then
  call('HDEL', key.aliases(), args.identity)
end

local person = person_of(args.identity)
local principal = person.principal or args.identity
return {
  principal,
  call('HGET', key.roles(), principal),
  person.approved and 1 or 0,
  args.charge and charge(principal, args.charge) or 0,
  args.alias or kept,
  call('HGET', key.aliases(), principal),
}
