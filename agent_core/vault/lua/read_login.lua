#!lua flags=no-writes
return {schema.fingerprint or '', call('HGET', key.logins(), args.server) or ''}
