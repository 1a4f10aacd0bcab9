#!lua flags=no-writes
local found = {}
for place, record in ipairs(living_records()) do found[place] = cjson.encode(record) end
return found
