#!lua flags=allow-oom
-- Extends each lease that is still held. Returns 'held', 'stop' or 'lost' for each.
local verdicts = {}
for i, lease in ipairs(args.leases) do
  if holds(lease.lane, lease.fence) then
    extend(lease.lane)
    verdicts[i] = call('HEXISTS', key.job(lease.job), 'stop') == 1 and 'stop' or 'held'
  else
    verdicts[i] = 'lost'
  end
end
return verdicts
