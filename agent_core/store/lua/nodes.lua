#!lua flags=allow-oom
-- Stores `args.replica`'s report, or without one removes it, and forgets those that have fallen silent.
-- With no replica, returns {report, milliseconds of silence} for each of the rest.
if args.report then
  call('HSET', key.nodes(), args.replica, cjson.encode({at = now, report = args.report}))
  call('PEXPIRE', key.nodes(), args.silence_ms)
elseif args.replica then
  call('HDEL', key.nodes(), args.replica)
end

local living, fields = {}, call('HGETALL', key.nodes())
for i = 1, #fields, 2 do
  local node = cjson.decode(fields[i + 1])
  if now - node.at > args.silence_ms then
    call('HDEL', key.nodes(), fields[i])
  elseif not args.replica then
    living[#living + 1] = {node.report, now - node.at}
  end
end
return living
