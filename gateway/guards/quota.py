"""The one quota on messages, which every transport shares."""

from dataclasses import replace

from agent_core.errors import RateLimited
from agent_core.identity.quota import Charge


class MessageQuota:
    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute

    def charge(self, message_id: str | None = None) -> Charge | None:
        """None while the quota is off."""
        if not self._per_minute:
            return None
        charge = Charge("messages", self._per_minute, 60)
        return replace(charge, id=message_id) if message_id else charge

    def refusal(self, wait_secs: float) -> RateLimited | None:
        if not wait_secs:
            return None
        return RateLimited(f"The limit is {self._per_minute} messages a minute.", retry_after=wait_secs)
