local function login_id(server)
  local record = call('HGET', key.logins(), server)
  return record and cjson.decode(record).id
end

-- Any renewal under way was for the login before.
local function login_changed(server)
  call('DEL', key.refreshing(server))
  call('PUBLISH', channel.logins(server), '')
end
