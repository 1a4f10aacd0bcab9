#!lua flags=no-writes
return call('HGETALL', key.logins())
