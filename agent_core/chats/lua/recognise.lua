#!lua flags=allow-oom
-- Returns {identity, principal, role, whether approved, the wait that the principal's quota imposes}.
local known = call('HGET', key.aliases(), args.sender)
local identity = known or call('HEXISTS', key.people(), args.sender) == 0 and args.alias or args.sender
local person = cjson.decode(call('HGET', key.people(), identity) or '{}')
-- The first name sticks, for a platform may later hide the alias, or begin to show it.
if not known and (args.listed or person.approved) then call('HSET', key.aliases(), args.sender, identity) end

local principal = person.principal or identity
local wait = args.charge and charge(principal, args.charge) or 0
return {identity, principal, call('HGET', key.roles(), principal), person.approved and 1 or 0, wait}
