#!lua
-- Makes and records all of `args.changes` and marks their stretch as read, or does nothing.
-- Returns {verdict, whether vectors are wanted}.
local stretch, growth = args.stretch, 0
local mark = key.reflected(stretch.session)

local function prune()
  local living, kept = living_records(), {}
  table.sort(living, function(one, other) return one.lapses_at > other.lapses_at end)
  for place = 1, math.min(#living, args.kept) do kept[living[place].id] = true end
  for _, id in ipairs(call('HKEYS', revisions)) do
    if not kept[id] then call('HDEL', revisions, id) end
  end
end

if tonumber(call('GET', mark) or 0) > stretch.start then return {'done', 0} end
if #args.changes > 0 and tonumber(call('GET', key.forgot()) or 0) >= stretch.oldest_ms then return {'stale', 0} end
for _, change in ipairs(args.changes) do
  change.is_new = cjson.decode(change.record.body).is_new
  if change.is_new and call('HEXISTS', entries, change.new.id) == 1 then return {'stale', 0} end
  if not (change.is_new or stands(change.new)) then return {'stale', 0} end
  for _, old in ipairs(change.old) do
    if not stands(old) then return {'stale', 0} end
  end
  growth = growth + (change.is_new and 1 or 0) - #change.old
end
if growth > 0 and has_no_room_for(growth) then return {'full', 0} end

-- Older turns are never read, so the mark need not last longer.
call('SET', mark, stretch['end'], 'EX', args.record_secs)
if #args.changes == 0 then return {'done', 0} end

open_book()
for _, change in ipairs(args.changes) do
  for _, old in ipairs(change.old) do
    remove(old.id, '')
    announce(true, old.id)
  end
  if change.is_new then
    add(change.new)
    announce(true, change.new.id)
  end
  change.record.at = now
  -- A record holds notes, and must not outlast them.
  put_record(change.record, args.keep_secs > 0 and math.min(args.keep_secs, args.record_secs) or args.record_secs)
end
prune()
return {'done', close_book()}
