-- What a person has said to a goal: the signals `said:0`, `said:1`... of its job, and their tally.

local function inbox_of(job)
  return cjson.decode(call('HGET', key.journal(job), 'inbox') or '{"count":0,"chars":0}')
end

local function store_inbox(job, inbox)
  call('HSET', key.journal(job), 'inbox', cjson.encode(inbox))
end
