#!lua
-- Admits the identity that was given `args.code`. Returns {identity, name, reply}, or false.
for identity, request in pairs(open_requests()) do
  if request.code == args.code and (request.approved_by or args.request) == args.request then
    request.approved_by = args.request
    call('HSET', key.strangers(), identity, cjson.encode(request))
    if args.grant then call('HSETNX', key.roles(), args.grant.principal, args.grant.first_role) end
    amend(identity, function(person)
      person.approved = now
      if args.grant then person.principal = args.grant.principal end
    end)
    return {identity, request.name, request.reply}
  end
end
return false
