#!lua flags=no-writes
-- A page of a book's calls, newest first from `args.latest` on, each as {when, its note}.
local oldest = now - args.keep_secs * 1000
local calls = call('ZRANGE', key.audit(args.book), args.latest, oldest, 'BYSCORE', 'REV',
  'LIMIT', args.offset, args.limit, 'WITHSCORES')
local page = {}
for i = 1, #calls, 2 do
  page[#page + 1] = {tonumber(calls[i + 1]), call('HGET', key.audited(args.book), calls[i])}
end
return page
