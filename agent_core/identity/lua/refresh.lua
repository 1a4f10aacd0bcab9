#!lua flags=allow-oom
-- Rotates a grant's tokens. Returns a verdict, and the salt of the pair to hand out.
local token = read_grant(args.row)
if not token then return {'unknown', ''} end
local oauth = token.oauth
if oauth.client ~= args.client or oauth.audience ~= args.terms.audience then return {'mismatch', ''} end

if oauth.refresh == args.refresh then
  hand_out(args.row, token)
  return {'issued', oauth.salt}
end

local resent = oauth.salt == args.pair.salt
local in_grace = now < oauth.renewed_at + args.terms.grace_secs * 1000
if oauth.last_refresh == args.refresh and (resent or in_grace) then return {'issued', oauth.salt} end

-- Only a holder of one of its refresh tokens can name the row, so two parties have had them.
end_token(args.row)
return {'reused', ''}
