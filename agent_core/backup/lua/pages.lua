-- Reads keys of any type into `pages`. Each holds a key's name, type, expiry and some of its values.
local STEP, PAGE_VALUES, PAGE_BYTES = 16, 1000, 262144
local SCANS = {hash = 'HSCAN', set = 'SSCAN', zset = 'ZSCAN'}
local pages, bytes = {}, 0

-- A few values, and the cursor for the next few, which is '0' at the end.
local function step(name, of_type, cursor, length)
  if of_type == 'string' then return '0', {call('GET', name)} end
  if SCANS[of_type] then return unpack(call(SCANS[of_type], name, cursor, 'COUNT', STEP)) end
  if of_type ~= 'list' then return '0', {} end
  local past = math.min(cursor + STEP, length)
  return past < length and tostring(past) or '0', call('LRANGE', name, cursor, past - 1)
end

local function too_big()
  return args.most_bytes and bytes > args.most_bytes
end

local function add(name, of_type, values)
  local expires_at = call('PEXPIRETIME', name)
  pages[#pages + 1] = {key = name, type = of_type, values = values, expires_at = expires_at > 0 and expires_at or nil}
  return pages[#pages]
end

-- Unless it is read `at_once`, a big key's page says where the rest is. A list ends where it first did.
local function read(name, at_once)
  local of_type = call('TYPE', name).ok
  if of_type == 'none' or too_big() then return end
  local cursor, length = args.cursor or '0', args.length or of_type == 'list' and call('LLEN', name) or nil
  local values, full_at, some = {}, bytes + PAGE_BYTES, nil
  repeat
    cursor, some = step(name, of_type, cursor, length)
    for _, value in ipairs(some) do
      values[#values + 1] = value
      bytes = bytes + #value
    end
  until cursor == '0' or too_big() or not at_once and (#values >= PAGE_VALUES or bytes >= full_at)
  local page = add(name, of_type, values)
  page.whole_key = true
  if cursor ~= '0' then page.rest = {cursor = cursor, length = length} end
end

-- One member of an index, which is read along with the keys that it must agree with.
local function read_member(index, member)
  local score = call('ZSCORE', index, member)
  if score then add(index, 'zset', {member, score}) end
end

-- False asks the caller to repeat the call alone, with no limit.
local function reading(facts)
  if too_big() then return false end
  facts.pages, facts.at = pages, now
  return cjson.encode(facts)
end
