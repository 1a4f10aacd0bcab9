-- Uses up a long code. Returns its grant, or nil.
local function take_code(purpose, digest)
  local record = call('HGET', key.codes(purpose), digest)
  local code = record and cjson.decode(record)
  if not code or code.expires_at <= now then return nil end
  call('HDEL', key.codes(purpose), digest)
  return code.grant
end
