#!lua
-- Stores `args.record` as `args.name`, unless the key that sealed it has been replaced meanwhile.
if schema.fingerprint ~= args.fingerprint then return 'other_key' end
if call('HEXISTS', key.secrets(), args.name) == 0 and call('HLEN', key.secrets()) >= args.most then
  return 'full'
end
call('HSET', key.secrets(), args.name, args.record)
announce()
return 'stored'
