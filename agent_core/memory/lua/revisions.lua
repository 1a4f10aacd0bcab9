-- The records of changes to the notes. Each has its `body` as text, and the times that scripts set.
local revisions = key.revisions()

local function living_records()
  local living = {}
  for _, stored in ipairs(call('HVALS', revisions)) do
    local record = cjson.decode(stored)
    if record.lapses_at > now then living[#living + 1] = record end
  end
  return living
end

local function put_record(record, secs)
  record.v, record.lapses_at = 1, now + secs * 1000
  call('HSET', revisions, record.id, cjson.encode(record))
  if call('PEXPIRETIME', revisions) < record.lapses_at then
    call('PEXPIREAT', revisions, string.format('%d', record.lapses_at))
  end
end

-- Whether a note is just as it was when it was read.
local function stands(note)
  local stored = call('HGET', key.notes(), note.id)
  local entry = stored and cjson.decode(stored)
  return entry and entry.text == note.text and entry.at == note.at
end
