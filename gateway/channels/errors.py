"""The three ways in which a call to a platform fails. Each decides what a delivery does next."""

from agent_core.errors import LanewayError


class PlatformError(LanewayError):
    """The message is for the operator."""


class NotSent(PlatformError):
    """Nothing took effect, and a later try may work. `wait_secs` is what the platform asked for."""

    code = "not_sent"

    def __init__(self, message: str, wait_secs: float | None = None) -> None:
        super().__init__(message)
        self.wait_secs = wait_secs


class Refused(PlatformError):
    """Nothing took effect, and trying again would not help."""

    code = "delivery_refused"


class OutcomeUnknown(PlatformError):
    """The call may have taken effect."""

    code = "outcome_unknown"
