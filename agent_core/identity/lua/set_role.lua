#!lua flags=allow-oom
-- Returns 0 if no principal has that name.
local role = call('HGET', key.roles(), args.principal)
if not role then return 0 end
if role ~= args.role then
  call('HSET', key.roles(), args.principal, args.role)
  call('PUBLISH', channel.changes(args.principal), 'role')
end
return 1
