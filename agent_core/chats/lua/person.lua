local function person_of(identity)
  return cjson.decode(call('HGET', key.people(), identity) or '{"v":1}')
end

-- In the index of links, this says that it has them all.
local COMPLETE = ' '

local function link_of(identity, person)
  return person.principal .. ' ' .. identity
end

local function unindex(identity, person)
  if person.principal then call('ZREM', key.linked(), link_of(identity, person)) end
end

local function index(identity, person)
  if person.principal then call('ZADD', key.linked(), 0, link_of(identity, person)) end
end

-- Applies `change` to an identity's record. One with neither an approval nor a link is not kept.
local function amend(identity, change)
  local person = person_of(identity)
  unindex(identity, person)
  change(person)
  if person.principal == identity then person.principal = nil end
  index(identity, person)
  if person.approved or person.principal then
    call('HSET', key.people(), identity, cjson.encode(person))
  else
    call('HDEL', key.people(), identity)
  end
end
