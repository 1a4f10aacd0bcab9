#!lua flags=no-writes
-- The fingerprint and the records, as of one instant.
return {schema.fingerprint or '', call('HGETALL', key.secrets())}
