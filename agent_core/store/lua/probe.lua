#!lua flags=allow-oom
-- Redis refuses this where it would refuse a write: on a read-only replica, or in a Cluster that is down.
return 1
