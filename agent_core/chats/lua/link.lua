#!lua
-- Opens a link code for `args.principal`, or uses it for `args.identity` and returns its principal.
local code = key.link(args.code)
if args.principal then
  if call('HSETNX', code, 'principal', args.principal) == 1 then keep(code, args.secs) end
  if args.identity then call('HSET', code, 'offered_by', args.identity) end
  return
end

local principal, offered_by, used_by = unpack(call('HMGET', code, 'principal', 'offered_by', 'used_by'))
-- A resent call links nothing, since the link may have been revoked meanwhile.
if not principal or used_by then return used_by == args.request and principal end
-- Or a linked account could save a code for after its link is revoked.
if offered_by and (person_of(offered_by).principal or offered_by) ~= principal then return false end
call('HSET', code, 'used_by', args.request)
amend(args.identity, function(person) person.principal = principal end)
return principal
