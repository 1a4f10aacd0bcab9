"""What the clients and stand-ins saw in one run, and when each fault struck. Times are time.monotonic()."""

import re
from dataclasses import dataclass, field

LEASE_SECS = 2
MODEL_TRIES = 3
HISTORY_TURNS = 12
TRANSPORTS = ("sync", "async", "socket", "telegram")
STEPS = ("first", "second")

# Every text names its conversation and message, and every answer the model call that wrote it.
MESSAGE = re.compile(r"(?P<conversation>\w+-\w+)-m\d+")
ANSWER = re.compile(rf"(?P<message>{MESSAGE.pattern}) answered by call (?P<call>\d+)")
FAILURE_NOTICE = "I could not answer that."


@dataclass(frozen=True)
class Conversation:
    name: str
    principal: str
    transport: str
    session: str | int


@dataclass(frozen=True)
class Ending:
    """An answer, or the code of a failure."""

    answer: str | None = None
    code: str | None = None


@dataclass
class Message:
    conversation: Conversation
    number: int
    copies: int = 0
    acknowledged: bool = False
    turn_ids: set = field(default_factory=set)
    endings: list = field(default_factory=list)

    @property
    def text(self):
        return f"{self.conversation.name}-m{self.number}"

    @property
    def key(self):
        """The same in every conversation, so that a key which reached too far would show."""
        return f"m{self.number}"

    @property
    def answers(self):
        return sorted({ending.answer for ending in self.endings if ending.answer})


@dataclass
class ModelCall:
    """`history` is of (message, answer). After a skill, `charge` is (the call that asked, its result)."""

    number: int
    node: str
    text: str
    history: list
    charge: tuple | None
    conversations: set
    began: float
    ended: float = float("inf")
    spoiled: bool = False


@dataclass(frozen=True)
class Charge:
    """One side effect of the external skill."""

    node: str
    text: str
    call: int
    principal: str
    began: float


@dataclass(frozen=True)
class Stamp:
    """One side effect of a workflow's step."""

    node: str
    run: str
    step: str
    began: float


@dataclass(frozen=True)
class ScheduledRun:
    """An entry of a schedule's history. `due` is in seconds since 1970; `branches` are by step."""

    schedule: str
    due: int
    status: str
    id: str | None = None
    branches: tuple = ()


@dataclass
class Send:
    """A Telegram message or edit that took effect. If `dropped`, its sender got no answer."""

    node: str
    chat: int
    message_id: int
    text: str
    began: float
    ended: float = float("inf")
    dropped: bool = False


@dataclass
class Fault:
    """`unseats` names the replicas that it may cost their leases. `caught` is the work that it hit."""

    kind: str
    began: float = 0
    ended: float = 0
    unseats: tuple = ()
    caught: dict = field(default_factory=dict)
    loses_writes_until: float = 0


@dataclass
class Record:
    planned_kinds: tuple
    roles: dict = field(default_factory=dict)  # of each replica, by its name
    messages: dict = field(default_factory=dict)
    calls: list = field(default_factory=list)
    charges: list = field(default_factory=list)
    sends: list = field(default_factory=list)
    stamps: list = field(default_factory=list)
    runs: set = field(default_factory=set)
    watched_until: float = float("inf")  # each run that began before is in `runs`
    schedules_behind: set = field(default_factory=set)
    frames: dict = field(default_factory=dict)
    reconnections: int = 0
    pries: list = field(default_factory=list)  # the status of each look at another principal's turn
    surprises: list = field(default_factory=list)  # answers that the API does not give a correct client
    dead_letters: list = field(default_factory=list)
    faults: list = field(default_factory=list)

    def as_lines(self):
        """For finding out why a check failed: search it for the message's text."""
        timeline = sorted(
            [*self.faults, *self.calls, *self.charges, *self.sends, *self.stamps], key=lambda each: each.began
        )
        messages = [f"{text}: {message}" for text, message in self.messages.items()]
        return "".join(f"{each}\n" for each in [*timeline, *messages, *self.runs, *self.dead_letters])


def grouped(items, key):
    groups = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
