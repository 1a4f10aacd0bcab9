"""A message that its reader did not just ask for, as a job."""

from agent_core.chats.addresses import ChatAddress
from agent_core.chats.replies import Reply
from agent_core.identity.principals import Principal, Role
from agent_core.lanes.jobs import Dedupe, NewJob
from agent_core.store.keys import address

KIND = "notification"
LANE = "notify"
# The lane is only passed through, but all of a principal's timers may fire at once.
MAX_ARRIVING = 10_000


def notification(
    principal: str,
    text: str,
    *,
    by: str | None = None,
    to: ChatAddress | None = None,
    anywhere: bool = False,
    destination: str | None = None,
    optional: bool = False,
    literal: bool = True,
    dedupe: Dedupe | None = None,
) -> NewJob:
    """For the chat `to`, or else all of the principal's own. It waits out its reader's quiet hours.

    A private chat `to` must still be the principal's, unless an operator named it, which is `anywhere`.
    A `destination` is such a chat as the config writes it. With no chat it fails, unless it is `optional`.
    In a group it is `by` the person who set the work up, and is erased with them.
    """
    payload = {
        "reader": principal,
        "text": text,
        "literal": literal,
        "reply": Reply(to).stored() if to else None,
        "anywhere": anywhere,
        "destination": destination,
        "optional": optional,
    }
    owner = Principal(by or principal, Role.MEMBER)
    return NewJob(lane_of(principal), KIND, owner, payload, dedupe, max_queued=MAX_ARRIVING)


def lane_of(reader: str) -> str:
    return address(LANE, reader)
