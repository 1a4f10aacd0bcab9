#!lua flags=no-writes
-- Open requests, each as {what is asked, milliseconds left}. One named by `args.id` has its arguments too.
local found = {}
for i, request in ipairs(args.id and {open_request(args.id)} or open_requests(args.lane)) do
  found[i] = {request.about, request.ms_left, args.id and call('HGET', key.approval(args.id), 'arguments')}
end
return found
