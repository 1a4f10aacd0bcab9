#!lua
-- Puts the note `args.new` in the place of the note `args.old`, so it needs no room of its own.
-- Returns {verdict, whether vectors are wanted}.
local new = args.new
local stored = call('HGET', entries, new.id)
local twin = stored and cjson.decode(stored)
if call('HEXISTS', entries, args.old) == 0 then
  return {twin and twin.text == new.text and 'done' or 'gone', 0}
end

open_book()
remove(args.old, '')
remove(new.id, '')
add(new, twin and twin.number)
if args.old ~= new.id then announce(true, args.old) end
announce(not twin, new.id)
return {'done', close_book()}
