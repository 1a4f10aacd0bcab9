#!lua flags=allow-oom
-- Answers the request `args.id`, or else the sole one of `args.lane`. Returns what it asked, or ''.
local first_result = call('GET', key.answered(args.once))
if first_result then return first_result end

local function settle(request)
  signal(request.job, request.id, args.answer)
  call('ZREM', key.approvals(), request.id)
  call('DEL', key.approval(request.id))
end

local requests = args.id and {open_request(args.id)} or open_requests(args.lane)
local request = #requests == 1 and requests[1]
-- Platforms give whole seconds.
local asked_at = request and call('HGET', key.approval(request.id), 'asked_at')
if asked_at and args.sent_at and args.sent_at < math.floor(asked_at / 1000) then request = false end
if request then
  settle(request)
  if args.always and request.grant then
    local grants = standing_grants(request.lane)
    grants[request.grant] = args.by
    call('HSET', key.lane(request.lane), 'always', cjson.encode(grants))
    for _, other in ipairs(open_requests(request.lane)) do
      if other.grant == request.grant then settle(other) end
    end
  end
end
local result = request and request.about or ''
call('SET', key.answered(args.once), result, 'EX', args.once_secs)
return result
