"""A message on its way into the core, checked the same way whatever carried it."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent_core.errors import InvalidInput, TooLarge
from agent_core.identity.principals import Principal
from agent_core.lanes.jobs import Dedupe, NewJob
from agent_core.sessions.session import check_session, conversation_of
from agent_core.sessions.transcript import MediaRef
from agent_core.store.keys import address
from agent_core.text import MAX_TEXT_BYTES, Json
from agent_core.turn.past import SUPPLIED, Past

DEFAULT_SESSION = "main"
MAX_KEY_CHARS = 256
MAX_MESSAGE_BYTES = MAX_TEXT_BYTES
# A message that brings its past, together with that.
MAX_ONE_OFF_BYTES = 1024 * 1024
BLANKS = " \t\r\n"


@dataclass(frozen=True)
class Inbound:
    """`streamed`: the sender is watching the text arrive. `by_program`: its words cannot give approvals.

    A program that `asks_its_user` shows requests for approval itself, so no chat is told of them.
    With a `past` the message is a one-off, and its key names its lane. Its `session` is then not used.
    A repeat must have the same `fingerprint`, or failing that the same text.
    """

    text: str
    session: str
    idempotency_key: str | None = None
    streamed: bool = False
    by_program: bool = False
    asks_its_user: bool = False
    agent: str | None = None
    media: Sequence[MediaRef] = ()
    past: Past | None = None
    fingerprint: str | None = None

    def __post_init__(self) -> None:
        check_session(self.session)
        if not (self.text.strip(BLANKS) or self.media):
            raise InvalidInput("The message is empty.", code="empty_content")
        if len(self.text.encode()) > (limit := MAX_ONE_OFF_BYTES if self.past else MAX_MESSAGE_BYTES):
            raise TooLarge(f"The message is larger than the limit of {limit} bytes.")
        if len(self.idempotency_key or "") > MAX_KEY_CHARS:
            raise InvalidInput(f"An idempotency key has at most {MAX_KEY_CHARS} characters.")

    def lane_for(self, principal: str) -> str:
        if not self.past:
            return conversation_of(principal, self.session)
        assert self.idempotency_key
        return address("call", principal, "turn", self.idempotency_key)

    def payload(self) -> Json:
        payload: Json = {"text": self.text, "streamed": self.streamed, "by_program": self.by_program}
        if self.asks_its_user:
            payload["asks_its_user"] = True
        if self.media:
            payload["media"] = self.media
        if self.past:
            payload |= {"one_off": True, "briefings": self.past.briefings}
        return payload

    def as_job(self, kind: str, owner: Principal, agent: str | None, dedupe_secs: int) -> NewJob:
        """`agent` is the one that it asks for, by its proper name."""
        key, past = self.idempotency_key, self.past
        return NewJob(
            lane=self.lane_for(owner.name),
            kind=kind,
            owner=owner,
            payload=self.payload() | ({"agent": agent} if agent else {}),
            dedupe=Dedupe(key, self.fingerprint or self.text, dedupe_secs) if key else None,
            journal={SUPPLIED: {"turns": past.turns, "dropped": past.dropped}} if past and past.turns else {},
            listed=True,
        )
