#!lua
-- Stores a definition. Returns 'added', 'replaced' or 'full'.
local known = call('HEXISTS', key.workflows(), args.name) == 1
if not known and call('HLEN', key.workflows()) >= args.most then return 'full' end
call('HSET', key.workflows(), args.name, args.record)
call('PUBLISH', channel.workflows(), args.name)
return known and 'replaced' or 'added'
