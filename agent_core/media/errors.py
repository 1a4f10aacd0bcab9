"""What a sender is told about a file that cannot be used."""

from agent_core.errors import LanewayError


class Unusable(LanewayError):
    """The message is for the sender: it names the cause, in no library's or provider's words."""

    code = "unusable_media"
