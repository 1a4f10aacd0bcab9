#!lua flags=allow-oom
-- Enters the links of some identities in the index. Returns the cursor for the next few.
local cursor, flat = unpack(call('HSCAN', key.people(), args.cursor, 'COUNT', 500))
for i = 1, #flat, 2 do index(flat[i], cjson.decode(flat[i + 1])) end
if cursor == '0' then call('ZADD', key.linked(), 0, COMPLETE) end
return cursor
