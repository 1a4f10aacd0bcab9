#!lua flags=no-writes
-- Returns the best notes for `args.terms` as {id, text, score}. Of two that tie, the newer is first.
local K1, B = 1.2, 0.75
local notes = call('HLEN', key.notes())
if notes == 0 then return {} end
local average_length = call('HGET', key.totals(), 'length') / notes

-- Rare terms say most, so they are the first to draw on the budget of postings.
local terms = {}
for i, term in ipairs(args.terms) do
  local from, to = '[' .. term .. ' ', '(' .. term .. '!'
  terms[i] = {from = from, to = to, notes = call('ZLEXCOUNT', key.postings(), from, to)}
end
table.sort(terms, function(a, b) return a.notes < b.notes end)

local ranked, by_id, budget = {}, {}, args.max_postings
for _, term in ipairs(terms) do
  local rarity = math.log(1 + (notes - term.notes + 0.5) / (term.notes + 0.5))
  local postings = call('ZRANGE', key.postings(), term.to, term.from, 'BYLEX', 'REV', 'LIMIT', 0, budget)
  budget = budget - #postings
  for _, posting in ipairs(postings) do
    local number, id, count, length = posting:match(' (%d+) (%x+) (%d+) (%d+)$')
    if not by_id[id] then
      by_id[id] = {id = id, number = tonumber(number), score = 0}
      ranked[#ranked + 1] = by_id[id]
    end
    local weight = count * (K1 + 1) / (count + K1 * (1 - B + B * length / average_length))
    by_id[id].score = by_id[id].score + rarity * weight
  end
end
table.sort(ranked, function(a, b) return a.score > b.score or a.score == b.score and a.number > b.number end)

local best = {}
for i = 1, math.min(args.limit, #ranked) do
  local note = cjson.decode(call('HGET', key.notes(), ranked[i].id))
  best[i] = {ranked[i].id, note.text, string.format('%.4g', ranked[i].score)}
end
return best
