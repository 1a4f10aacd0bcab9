-- Every script starts with these, and with `key` and `channel` from keys.py.
local call = redis.call
local args = cjson.decode(ARGV[1])

-- Milliseconds by Redis's clock, the only one that replicas share.
local clock = call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

-- WAIT covers only what came before the connection's last write, and a repeat may write nothing else.
if args.replicated then call('SET', key.mark(), 1, 'PX', 1) end

-- Zero keeps the key for good.
local function keep(name, secs)
  if secs > 0 then call('EXPIRE', name, secs) else call('PERSIST', name) end
end
