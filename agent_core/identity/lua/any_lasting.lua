#!lua flags=no-writes
-- Returns 1 if there is a token that does not end by itself. The first one looked at nearly always is.
local cursor = '0'
repeat
  local page = call('HSCAN', key.tokens(), cursor, 'COUNT', 10)
  for i = 2, #page[2], 2 do
    if not cjson.decode(page[2][i]).ends_at then return 1 end
  end
  cursor = page[1]
until cursor == '0'
return 0
