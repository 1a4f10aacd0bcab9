#!lua
-- Swaps in the resealed records and the new fingerprint, if nothing has changed since they were read.
if schema.fingerprint == args.new_fingerprint then return 'rotated' end
if schema.fingerprint ~= args.fingerprint then return 'other_key' end

if call('HLEN', key.secrets()) ~= #args.records then return 'changed' end
for _, record in ipairs(args.records) do
  if call('HGET', key.secrets(), record.name) ~= record.before then return 'changed' end
end

for _, record in ipairs(args.records) do call('HSET', key.secrets(), record.name, record.after) end
schema.fingerprint = args.new_fingerprint
call('SET', key.schema(), cjson.encode(schema))
-- These were signed with the old key.
call('DEL', key.codes())
announce()
return 'rotated'
