#!lua flags=no-writes
return call('HSCAN', key.notes(), args.cursor, 'COUNT', args.count)
