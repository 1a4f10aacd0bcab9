-- Strangers' requests that have not expired, by identity. An approved one stays, to meet a resent call.
local function open_requests()
  local requests, flat = {}, call('HGETALL', key.strangers())
  for i = 1, #flat, 2 do
    local request = cjson.decode(flat[i + 1])
    if request.expires_at > now then requests[flat[i]] = request else call('HDEL', key.strangers(), flat[i]) end
  end
  return requests
end
