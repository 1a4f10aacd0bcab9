#!lua flags=allow-oom
-- Takes `args.names` off the list, but for those that were noted in the last `args.spare_ms`.
local holders = key.holders(args.kind)
for _, name in ipairs(args.names) do
  local noted = tonumber(call('ZSCORE', holders, name))
  if noted and (not args.spare_ms or noted < now - args.spare_ms) then call('ZREM', holders, name) end
end
