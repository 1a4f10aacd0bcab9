#!lua flags=allow-oom
-- Turns down the request that was given `args.code`. It stays until it expires, so that no new one is made.
for identity, request in pairs(open_requests()) do
  if request.code == args.code and not request.approved_by then
    request.denied = true
    call('HSET', key.strangers(), identity, cjson.encode(request))
    return identity
  end
end
return false
