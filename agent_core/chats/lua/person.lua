local function person_of(identity)
  return cjson.decode(call('HGET', key.people(), identity) or '{"v":1}')
end

-- Applies `change` to an identity's record. One with neither an approval nor a link is not kept.
local function amend(identity, change)
  local person = person_of(identity)
  change(person)
  if person.principal == identity then person.principal = nil end
  if person.approved or person.principal then
    call('HSET', key.people(), identity, cjson.encode(person))
  else
    call('HDEL', key.people(), identity)
  end
end
