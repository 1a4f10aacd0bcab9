#!lua flags=allow-oom
-- Ends the grant of an access or refresh token. Returns a verdict, and that grant.
local row = call('GET', key.oauth_access(args.digest)) or args.row
local token = read_grant(row)
if not token then return {'unknown', ''} end
if args.client and args.client ~= token.oauth.client then return {'mismatch', ''} end
end_token(row)
return {'revoked', row}
