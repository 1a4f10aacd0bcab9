#!lua
-- Returns the identity's open code, or a new one, or false if it was denied or its channel has too many.
local others = 0
for identity, request in pairs(open_requests()) do
  if not request.approved_by then
    if identity == args.identity then return not request.denied and request.code end
    if request.channel == args.channel and not request.denied then others = others + 1 end
  end
end
if others >= args.most then return false end

call('HSET', key.strangers(), args.identity, cjson.encode({
  v = 1, code = args.code, name = args.name, alias = args.alias, channel = args.channel, reply = args.reply,
  expires_at = now + args.secs * 1000,
}))
keep(key.strangers(), args.secs)
return args.code
