-- Removes a token or an OAuth grant, and has every replica end its open calls.
local function end_token(digest)
  call('HDEL', key.tokens(), digest)
  call('PUBLISH', channel.revoked(), digest)
end
