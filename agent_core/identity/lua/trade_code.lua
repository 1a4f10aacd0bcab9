#!lua
-- Trades an authorization code for the grant `args.row`. Returns a verdict, and the grant that it is about.
local name = key.oauth_code(args.code)
local record = call('GET', name)
if not record then return {'unknown', ''} end
local code = cjson.decode(record)
local asked = code.request

-- First, so that someone who has only seen the code can neither spend it nor end its grant.
if asked.client ~= args.client or asked.challenge ~= args.challenge or asked.audience ~= args.terms.audience
  or (args.redirect_uri and asked.redirect_uri ~= args.redirect_uri) then
  return {'mismatch', ''}
end

if code.traded_for == args.row then return {'issued', args.row} end
if code.traded_for then
  end_token(code.traded_for)
  return {'reused', code.traded_for}
end

code.traded_for = args.row
call('SET', name, cjson.encode(code), 'EX', args.remember_secs)
local token = issue(args.row, code.grant)
token.oauth = {client = asked.client, label = asked.label, audience = asked.audience}
hand_out(args.row, token)
return {'issued', args.row}
