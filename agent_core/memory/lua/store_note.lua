#!lua
-- Stores a note with its postings. Returns 0 if the principal has no room for it.
if call('HEXISTS', key.notes(), args.id) == 0 then
  if call('HLEN', key.notes()) >= args.max_notes then return 0 end
  if call('ZCARD', key.postings()) >= args.max_postings then return 0 end
  local number = call('HINCRBY', key.totals(), 'written', 1)
  call('HINCRBY', key.totals(), 'length', args.length)
  call('HSET', key.notes(), args.id, cjson.encode({v = 1, text = args.text, number = number, at = now}))
  -- With equal scores the set is ordered by text, so a term's postings lie together, oldest first.
  for term, count in pairs(args.counts) do
    call('ZADD', key.postings(), 0, string.format('%s %010d %s %d %d', term, number, args.id, count, args.length))
  end
  call('PUBLISH', channel.changes(args.principal), 'notes 1 ' .. args.id)
end
for _, name in ipairs({key.notes(), key.postings(), key.totals()}) do keep(name, args.keep_secs) end
return 1
