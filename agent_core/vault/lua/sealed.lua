-- The fingerprint of the key that the store's secrets are sealed under.
local schema = cjson.decode(call('GET', key.schema()) or '{}')

local function announce()
  call('PUBLISH', channel.secrets(), '')
end
