#!lua flags=no-writes
local queued = call('LINDEX', key.queue(args.lane), -1)
return queued or (call('LINDEX', key.frames(args.lane), 0) or ''):match('"turn_id":"(%x+)"')
