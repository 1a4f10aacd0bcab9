#!lua
-- Opens a link code for `args.principal`, or uses it for `args.identity` and returns its principal.
local code = key.link(args.code)
if args.principal then
  if call('HSETNX', code, 'principal', args.principal) == 1 then keep(code, args.secs) end
  return
end

local principal, used_by = unpack(call('HMGET', code, 'principal', 'used_by'))
if not principal or used_by and used_by ~= args.identity then return false end
call('HSET', code, 'used_by', args.identity)
amend(args.identity, function(person) person.principal = principal end)
return principal
