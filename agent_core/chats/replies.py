"""What is to be said in a chat, as a job for its delivery lane."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from agent_core.chats.addresses import ChatAddress
from agent_core.identity.principals import Principal
from agent_core.lanes.jobs import Dedupe, NewJob
from agent_core.text import Json

KIND = "delivery"
MAX_UNSENT = 1000


@dataclass(frozen=True)
class Button:
    """A tap sends `text` as the tapper's own message, so a button gives no rights."""

    label: str
    text: str


@dataclass(frozen=True)
class Reply:
    """`text` is Markdown unless it is `literal`. `quote` and `replaces` are ids of messages."""

    to: ChatAddress
    text: str = ""
    literal: bool = True
    quote: str | None = None
    replaces: str | None = None
    buttons: Sequence[Button] = ()

    @classmethod
    def parse(cls, stored: Json) -> "Reply":
        buttons = [Button(**button) for button in stored["buttons"]]
        return replace(cls(**stored), to=ChatAddress(**stored["to"]), buttons=buttons)

    def stored(self) -> Json:
        return asdict(self)

    def saying(self, text: str) -> "Reply":
        return replace(self, text=text)

    def job(self, owner: Principal, dedupe: Dedupe | None = None) -> NewJob:
        return NewJob(self.to.outbox, KIND, owner, self.stored(), dedupe, max_queued=MAX_UNSENT)
