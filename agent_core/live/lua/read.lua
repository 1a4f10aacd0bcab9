#!lua flags=no-writes
-- The values in force and, if asked for, the changes that led to them, as of one instant.
return {call('GET', key.settings()) or '', args.history and call('LRANGE', key.setting_changes(), 0, -1) or {}}
