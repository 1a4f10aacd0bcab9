#!lua
-- Lists `args.lane` as used at `args.at`, unless it was used later. The list lasts as long as `args.log`.
local list, expires_at = key.conversations(), call('PEXPIRETIME', key.log(args.log))
if expires_at == -2 then return end
local is_new = call('EXISTS', list) == 0
call('ZADD', list, 'GT', args.at, args.lane)
if expires_at == -1 then return call('PERSIST', list) end
call('PEXPIREAT', list, expires_at, is_new and 'NX' or 'GT')
