#!lua
-- Admits the identity that was given `args.code`.
-- Returns {identity, reply, the granted principal's role, whether that principal is new}, or false.
local grant = args.grant
for identity, request in pairs(open_requests()) do
  if request.code == args.code and not request.denied and (request.approved_by or args.request) == args.request then
    if not request.approved_by then
      request.approved_by = args.request
      request.is_new = grant and call('HSETNX', key.roles(), grant.principal, grant.first_role) or 0
      call('HSET', key.strangers(), identity, cjson.encode(request))
      amend(identity, function(person)
        person.approved = now
        if grant then person.principal = grant.principal end
      end)
    end
    return {identity, request.reply, grant and call('HGET', key.roles(), grant.principal) or false, request.is_new}
  end
end
return false
