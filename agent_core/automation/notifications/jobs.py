"""A message that its reader did not just ask for, as a job."""

from agent_core.chats.addresses import ChatAddress
from agent_core.chats.replies import Reply
from agent_core.identity.principals import Principal, Role
from agent_core.lanes.jobs import Dedupe, NewJob
from agent_core.store.keys import address

KIND = "notification"


def notification(
    principal: str,
    text: str,
    *,
    to: ChatAddress | None = None,
    literal: bool = True,
    dedupe: Dedupe | None = None,
) -> NewJob:
    """For the chat `to`, or else all of the principal's own. It waits out the principal's quiet hours."""
    payload = {"text": text, "literal": literal, "reply": Reply(to).stored() if to else None}
    return NewJob(address("notify", principal), KIND, Principal(principal, Role.MEMBER), payload, dedupe)
