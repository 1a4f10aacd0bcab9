#!lua flags=allow-oom
amend(args.identity, function(person) person.principal = nil end)
