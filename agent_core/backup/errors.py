from agent_core.errors import LanewayError


class BadBackup(LanewayError):
    """The file cannot be restored."""

    code = "bad_backup"


class BackupFailed(LanewayError):
    code = "backup_failed"


class RestoreRefused(LanewayError):
    code = "restore_refused"


class RestoreFailed(LanewayError):
    code = "restore_failed"


class ServerFailed(LanewayError):
    """Redis refused a command, or the connection to it broke."""

    code = "store_unavailable"
