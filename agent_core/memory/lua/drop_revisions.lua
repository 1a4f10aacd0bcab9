#!lua flags=allow-oom
-- Drops the records that are joined by any chain of changes to the notes `args.ids`, or to those written
-- from `args.session`. With neither, it drops all.
if not (args.ids or args.session) then return call('UNLINK', revisions) end

local records_of, pending, seen = {}, args.ids or {}, {}
for _, stored in ipairs(call('HVALS', revisions)) do
  local body = cjson.decode(cjson.decode(stored).body)
  if body.session == args.session then pending[#pending + 1] = body.note.id end
  body.notes = {body.note, unpack(body.replaced)}
  for _, note in ipairs(body.notes) do
    records_of[note.id] = records_of[note.id] or {}
    table.insert(records_of[note.id], body)
  end
end
while #pending > 0 do
  for _, body in ipairs(records_of[table.remove(pending)] or {}) do
    if not seen[body.id] then
      seen[body.id] = true
      call('HDEL', revisions, body.id)
      for _, note in ipairs(body.notes) do pending[#pending + 1] = note.id end
    end
  end
end
