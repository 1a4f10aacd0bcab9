#!lua flags=no-writes
-- The record of each of the slot's documents in `args.names`, or false.
return call('HMGET', key.persona(), unpack(args.names))
