-- Counts one use in a sliding window. Returns 0, or the milliseconds until there is room.
local function charge(principal, use)
  local uses = key.quota(use.meter .. ':' .. principal)
  local window = use.window_secs * 1000
  call('ZREMRANGEBYSCORE', uses, '-inf', now - window)
  if call('ZSCORE', uses, use.id) then return 0 end
  if call('ZCARD', uses) >= use.limit then
    local blocking = call('ZRANGE', uses, -use.limit, -use.limit, 'WITHSCORES')
    return blocking[2] + window - now
  end
  call('ZADD', uses, now, use.id)
  call('PEXPIRE', uses, window)
  return 0
end
