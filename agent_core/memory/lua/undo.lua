#!lua
-- Takes back the change `args.id`, whose replaced notes are `args.old`, if its own note is as it left it.
-- Returns {verdict, whether vectors are wanted}.
local stored = call('HGET', revisions, args.id)
local record = stored and cjson.decode(stored)
if not record or record.undone_at then return {'done', 0} end

local body = cjson.decode(record.body)
if not stands(body.note) then return {'changed', 0} end
local missing = {}
for _, old in ipairs(args.old) do
  if call('HEXISTS', entries, old.id) == 0 then missing[#missing + 1] = old end
end
local growth = #missing - (body.is_new and 1 or 0)
if growth > 0 and has_no_room_for(growth) then return {'full', 0} end

open_book()
if body.is_new then
  remove(body.note.id, '')
  announce(true, body.note.id)
end
for _, old in ipairs(missing) do
  old.details = {[args.restored] = now}
  add(old)
  announce(true, old.id)
end
-- It starts its time anew, to outlast every turn from before the undo that is still to be read.
record.undone_at = now
put_record(record, math.ceil((record.lapses_at - record.at) / 1000))
return {'done', close_book()}
