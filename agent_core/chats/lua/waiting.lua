#!lua flags=allow-oom
-- Returns {code, identity, name, alias} for each request that waits, newest first.
local requests, rows = open_requests(), {}
for identity, request in pairs(requests) do
  if not (request.approved_by or request.denied) then
    rows[#rows + 1] = {request.code, identity, request.name, request.alias or false}
  end
end
table.sort(rows, function(a, b) return requests[a[2]].expires_at > requests[b[2]].expires_at end)
return rows
