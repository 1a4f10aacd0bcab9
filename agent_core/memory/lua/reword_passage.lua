#!lua
-- Gives the place `args.place` of `args.source` to the passage `args.new`, or to none, if `args.old` still
-- has it. See knowledge/library.py for places and versions. Returns {verdict, whether vectors are wanted}.
local function decoded(hash, id)
  local stored = call('HGET', hash, id)
  return stored and cjson.decode(stored)
end

local source = tonumber(call('ZSCORE', lapsing, args.source) or 0) > now and decoded(sources, args.source)
local version = source and source.details.version
if not version then return {'gone', 0} end

local function position_in(entry)
  for position, place in ipairs(entry and entry.details[version] or {}) do
    if place == args.place then return position end
  end
end

local new = args.new
local old, twin = decoded(entries, args.old), new and decoded(entries, new.id)
if position_in(twin) then return {'done', 0} end
local position = position_in(old)
if not position then return {(new or old) and 'changed' or 'done', 0} end

table.remove(old.details[version], position)
if #old.details[version] == 0 then old.details[version] = nil end
local old_stays = next(old.details) ~= nil
if new and not twin and old_stays and has_no_room_for(1) then return {'full', 0} end
if not (new or old_stays) and call('ZLEXCOUNT', parts, '[' .. args.source, '(' .. args.source .. 'g') == 1 then
  return {'last', 0}
end

open_book()
if old_stays then call('HSET', entries, args.old, cjson.encode(old)) else remove(args.old, '') end
if twin then
  twin.details[version] = twin.details[version] or {}
  table.insert(twin.details[version], args.place)
  call('HSET', entries, new.id, cjson.encode(twin))
elseif new then
  new.details = {[version] = {args.place}}
  add(new)
end
source.at, source.details.edited = now, true
call('HSET', sources, args.source, cjson.encode(source))
announce(false, args.source)
return {'done', close_book()}
