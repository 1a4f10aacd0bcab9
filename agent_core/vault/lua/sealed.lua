-- Its fingerprint is that of the key which the secrets are sealed under.
local schema = cjson.decode(call('GET', key.schema()) or '{}')

local function announce()
  call('PUBLISH', channel.secrets(), '')
end
