#!lua flags=allow-oom
-- Holds the most that a call can cost in each account that has a cap, or in none.
-- Returns {'held', output tokens allowed}, or {'full' or 'busy', places of the caps in the way}.
local earlier = call('HGET', turn, mark)
if earlier then return {'held', earlier == 'settled' and 0 or cjson.decode(earlier).output} end

local function cost(measure, output)
  return args.fixed[measure] + args.per_output[measure] * output
end

-- What is gone for good, and what running calls may yet give back.
local function taken(account, cap)
  local gone, open, flat = 0, 0, call('HGETALL', key.spent(account.name))
  for i = 1, #flat, 2 do
    if flat[i] == cap.row or (cap.row == cjson.null and flat[i]:sub(1, 3) == 'by:') then
      local row = cjson.decode(flat[i + 1])
      for _, field in ipairs(args.counted[cap.measure]) do gone = gone + (row[field] or 0) end
      open = open + (row['held_' .. cap.measure] or 0)
    end
  end
  if cap.row ~= cjson.null then return gone, open end
  -- Nobody will settle these, and their money may have been spent.
  for _, member in ipairs(call('ZRANGE', key.holds(account.name), '-inf', now, 'BYSCORE')) do
    local nanos, tokens = member:match('(%d+) (%d+)')
    local lost = tonumber(({nanos = nanos, tokens = tokens, calls = 1})[cap.measure])
    gone, open = gone + lost, open - lost
  end
  return gone, open
end

local output, rooms, full, busy = args.most_output, {}, {}, {}
for _, account in ipairs(args.accounts) do
  for _, cap in ipairs(account.caps) do
    local gone, open = taken(account, cap)
    local left, each = cap.limit - gone, args.per_output[cap.measure]
    rooms[#rooms + 1] = {measure = cap.measure, free = left - open}
    -- A budget may shorten the answer. A model's own limit leaves it to the next model.
    if cost(cap.measure, cap.row == cjson.null and args.least_output or args.most_output) > left then
      full[#full + 1] = #rooms - 1
    elseif each > 0 then
      output = math.min(output, math.floor((left - args.fixed[cap.measure]) / each))
    end
  end
end
if full[1] then return {'full', full} end
for place, room in ipairs(rooms) do
  if cost(room.measure, output) > room.free then busy[#busy + 1] = place - 1 end
end
if busy[1] then return {'busy', busy} end

local hold = {nanos = cost('nanos', output), tokens = cost('tokens', output), output = output}
for _, account in ipairs(args.accounts) do
  if account.caps[1] then
    add(account, {held_nanos = hold.nanos, held_tokens = hold.tokens, held_calls = 1})
    call('ZADD', key.holds(account.name), now + args.call_ms, member_for(hold))
    keep(key.holds(account.name), account.keep_secs)
  end
end
call('HSET', turn, mark, cjson.encode(hold))
keep(turn, args.accounts[1].keep_secs)
return {'held', output}
