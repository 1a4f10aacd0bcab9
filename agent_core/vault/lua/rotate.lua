#!lua
-- Swaps in the resealed records and the new fingerprint, if nothing has changed since they were read.
if schema.fingerprint == args.new_fingerprint then return 'rotated' end
if schema.fingerprint ~= args.fingerprint then return 'other_key' end

if call('HLEN', key.secrets()) ~= #args.records then return 'changed' end
for _, record in ipairs(args.records) do
  if call('HGET', key.secrets(), record.name) ~= record.before then return 'changed' end
end
if call('HLEN', key.logins()) ~= #args.logins then return 'changed' end
for _, login in ipairs(args.logins) do
  if call('HGET', key.logins(), login.name) ~= login.before then return 'changed' end
  -- Its renewer may not get the new key, and could then not store what it has spent the old tokens on.
  if call('EXISTS', key.refreshing(login.name)) == 1 then return 'renewing' end
end

for _, record in ipairs(args.records) do call('HSET', key.secrets(), record.name, record.after) end
for _, login in ipairs(args.logins) do call('HSET', key.logins(), login.name, login.after) end
schema.fingerprint = args.new_fingerprint
call('SET', key.schema(), cjson.encode(schema))
-- These were signed with the old key.
call('DEL', key.codes())
announce()
return 'rotated'
