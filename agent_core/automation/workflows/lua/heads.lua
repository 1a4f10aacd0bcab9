#!lua flags=allow-oom
-- The runs in an index, newest first, each as {id, head, progress, end}. Expired ones leave it.
local found = {}
for _, run in ipairs(call('ZREVRANGE', key.workflow_runs(args.index), 0, -1)) do
  local head, progress, ending = unpack(call('HMGET', key.workflow_run(run), 'head', 'progress', 'end'))
  if not head then
    call('ZREM', key.workflow_runs(), run)
    call('ZREM', key.workflow_runs('open'), run)
  elseif args.workflow == '' or cjson.decode(head).workflow == args.workflow then
    found[#found + 1] = {run, head, progress, ending}
    if #found == args.most then break end
  end
end
return found
