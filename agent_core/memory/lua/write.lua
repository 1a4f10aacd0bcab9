#!lua
-- Stores entries with their postings, and their source. An entry that is there already keeps its vector
-- if its text is the same. Returns {verdict, whether vectors are wanted, whether there is a surplus}.
local NEVER = 2 ^ 52
local source = args.source

if not args.sheds then
  local unknown = 0
  for _, new in ipairs(args.entries) do unknown = unknown + 1 - call('HEXISTS', entries, new.id) end
  if unknown > 0 and has_no_room_for(unknown) then return {'full', 0, 0} end
end

open_book()
for _, new in ipairs(args.entries) do
  local stored = call('HGET', entries, new.id)
  local old = stored and cjson.decode(stored)
  if old and old.text == new.text then
    old.details, old.at = new.details, new.at or now
    call('HSET', entries, new.id, cjson.encode(old))
  else
    -- With its number it keeps its place in a backup that is being taken.
    if old then remove(new.id, '') end
    add(new, old and old.number)
    if not source then announce(not old, new.id) end
  end
end
if source then
  local record = cjson.encode({name = source.name, details = source.details, at = now})
  local is_new = call('HSET', sources, source.id, record) == 1
  -- Of sources that never lapse, the one that was written last is the last to make room.
  call('ZADD', lapsing, string.format('%d', source.lapses_at > 0 and source.lapses_at or NEVER + now), source.id)
  announce(is_new, source.id)
end
return {'stored', close_book(), surplus_source() and 1 or 0}
