-- Stores an entry in the form that index.py gives it. Needs book.lua.
local function add(new, number)
  number = number or call('HINCRBY', totals, 'written', 1)
  local terms = {}
  -- With equal scores the set is ordered by text, so a term's postings lie together, oldest first.
  for term, count in pairs(new.counts) do
    terms[#terms + 1] = term
    call('ZADD', postings, 0, string.format('%s %010d %s %d %d', term, number, new.id, count, new.length))
  end
  call('HINCRBY', totals, 'length', new.length)
  local entry = {v = 1, text = new.text, number = number, at = new.at or now, terms = table.concat(terms, ' '),
    details = new.details, seldom_read = new.seldom_read}
  call('HSET', entries, new.id, cjson.encode(entry))
  if args.source then call('ZADD', parts, 0, new.id) end
  local space_name = call('HGET', space, 'name')
  if new.vector and space_name == args.space then
    put_vector(new.id, new.vector)
  elseif space_name then
    await_vector(new.id, entry)
  end
end

local function has_no_room_for(count)
  return call('HLEN', entries) + count > args.most or call('ZCARD', postings) >= args.most_postings
end

local function open_book()
  if args.space and call('EXISTS', totals) == 0 then begin_space(args.space) end
  call('HSETNX', totals, 'written', 0)
end

-- Returns 1 if vectors are wanted.
local function close_book()
  keep(totals, args.keep_secs)
  expire_together()
  local behind = args.space and (call('HGET', space, 'name') ~= args.space or call('ZCOUNT', unembedded, 0, 0) > 0)
  return behind and 1 or 0
end
