-- Every script starts with these, and with `key` and `channel` from keys.py.
local call = redis.call
local args = cjson.decode(ARGV[1])

-- Milliseconds by Redis's clock, the only one that replicas share.
local clock = call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

-- Zero keeps the key for good.
local function keep(name, secs)
  if secs > 0 then call('EXPIRE', name, secs) else call('PERSIST', name) end
end
