"""Hands a notification to the delivery lanes of its chats."""

from agent_core.chats.replies import Reply
from agent_core.errors import LanewayError, NotFound
from agent_core.identity.principals import Principal
from agent_core.lanes.jobs import Outcome, last_frame_for
from agent_core.lanes.lease import Lease
from agent_core.services import Services


class Courier:
    def __init__(self, services: Services) -> None:
        self._people = services.people

    async def run(self, lease: Lease, owner: Principal) -> Outcome:
        payload, chats_of = lease.job.payload, self._people.chats_of
        if payload["reply"]:
            chats = [Reply.parse(payload["reply"]).to]
        elif not (chats := await chats_of(owner.name) if chats_of else []):
            raise NotFound(f"{owner.name} has no chat to send to.", code="no_chat")
        replies = [Reply(chat, payload["text"], payload["literal"]).job(owner) for chat in chats]
        return Outcome({"type": "done", "full_response": ""}, then=replies)

    def cut_short(self, lease: Lease, reason: LanewayError) -> Outcome:
        return Outcome(last_frame_for(reason))
