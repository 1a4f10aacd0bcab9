#!lua flags=allow-oom
-- In some of a book's entries by operators, replaces each text of `args.swaps`. Returns the next cursor.
local entries = key.audited(args.book)
local cursor, flat = unpack(call('HSCAN', entries, args.cursor, 'COUNT', 500))
for i = 1, #flat, 2 do
  local entry = flat[i + 1]
  if entry:find(args.mark, 1, true) then
    for _, swap in ipairs(args.swaps) do
      local first, last = entry:find(swap[1], 1, true)
      if first then entry = entry:sub(1, first - 1) .. swap[2] .. entry:sub(last + 1) end
    end
    if entry ~= flat[i + 1] then call('HSET', entries, flat[i], entry) end
  end
end
return cursor
