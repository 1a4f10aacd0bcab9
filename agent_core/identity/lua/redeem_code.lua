#!lua
-- Trades a pairing code for the token `args.digest`, or counts a miss. Returns a verdict and a wait.
if call('HEXISTS', key.tokens(), args.digest) == 1 then return {'paired', 0} end

local locked_for = call('PTTL', key.lockout(args.address))
if locked_for > 0 then return {'locked', locked_for} end

local misses = key.misses(args.address)
local record = call('HGET', key.codes(), args.code)
local code = record and cjson.decode(record)
if code and code.expires_at > now then
  call('HDEL', key.codes(), args.code)
  call('DEL', misses)
  issue(args.digest, code.grant)
  return {'paired', 0}
end

-- Misses are sets of attempts and not counters, so that a resent attempt counts once.
call('ZREMRANGEBYSCORE', misses, '-inf', now - args.lockout_secs * 1000)
call('ZADD', misses, now, args.digest)
keep(misses, args.lockout_secs)
if call('ZCARD', misses) >= args.misses_to_lock then
  call('SET', key.lockout(args.address), 1, 'EX', args.lockout_secs)
  call('DEL', misses)
end

local codes_open_for = call('PTTL', key.codes())
if codes_open_for > 0 then
  call('ZADD', key.misses(), now, args.digest)
  call('PEXPIRE', key.misses(), codes_open_for)
  if call('ZCARD', key.misses()) >= args.misses_to_void then call('DEL', key.codes(), key.misses()) end
end
return {'wrong', 0}
