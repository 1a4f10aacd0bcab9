"""A message that its reader did not just ask for, as a job."""

from agent_core.chats.addresses import ChatAddress
from agent_core.chats.replies import Reply
from agent_core.identity.principals import Principal, Role
from agent_core.lanes.jobs import Dedupe, NewJob
from agent_core.store.keys import address

KIND = "notification"
# The lane is only passed through, but all of a principal's timers may fire at once.
MAX_ARRIVING = 10_000


def notification(
    principal: str,
    text: str,
    *,
    to: ChatAddress | None = None,
    anywhere: bool = False,
    literal: bool = True,
    dedupe: Dedupe | None = None,
) -> NewJob:
    """For the chat `to`, or else all of the principal's own. It waits out the principal's quiet hours.

    A private chat `to` must still be the principal's, unless an operator named it, which is `anywhere`.
    """
    payload = {
        "text": text,
        "literal": literal,
        "reply": Reply(to).stored() if to else None,
        "anywhere": anywhere,
    }
    owner = Principal(principal, Role.MEMBER)
    return NewJob(lane_of(principal), KIND, owner, payload, dedupe, max_queued=MAX_ARRIVING)


def lane_of(principal: str) -> str:
    return address("notify", principal)
