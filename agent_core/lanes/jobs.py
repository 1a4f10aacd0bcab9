"""What goes into a lane, and what comes out. A job's result is its last frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto

import orjson

from agent_core.errors import LanewayError
from agent_core.identity.principals import Principal
from agent_core.text import Json

DEFAULT_POOL = "default"


class Status(StrEnum):
    QUEUED = auto()
    RUNNING = auto()
    WAITING = auto()
    DONE = auto()
    FAILED = auto()
    CANCELLED = auto()


STATUS_OF_LAST_FRAME = {"done": Status.DONE, "error": Status.FAILED, "aborted": Status.CANCELLED}


class Stopped(LanewayError):
    code = "cancelled"

    def __init__(self) -> None:
        super().__init__("The turn was stopped.")


class Postponed(LanewayError):
    """Raised by a handler: the job keeps its place, holds no worker, and runs again after `secs`."""

    code = "postponed"

    def __init__(self, secs: float) -> None:
        super().__init__(f"The job goes on in {secs:g} seconds.")
        self.secs = secs


class Moved(LanewayError):
    """Raised by a handler: the job keeps its place, and goes on with a worker of `pool`."""

    code = "moved"

    def __init__(self, pool: str) -> None:
        super().__init__(f"The job goes on in the pool {pool}.")
        self.pool = pool


class NoWorker(LanewayError):
    code = "no_worker"

    def __init__(self, pool: str) -> None:
        super().__init__(f"No worker of the pool {pool} came up in time.")


class Parked(LanewayError):
    """Raised by a handler: as Postponed, until one of `signals` comes or Redis's clock reads `until_ms`."""

    code = "parked"

    def __init__(self, signals: Sequence[str], until_ms: int) -> None:
        super().__init__("The job waits for a signal.")
        self.signals = signals
        self.until_ms = until_ms

    @classmethod
    def for_any(cls, waits: Sequence["Parked"]) -> "Parked":
        return cls([name for wait in waits for name in wait.signals], min(wait.until_ms for wait in waits))


@dataclass(frozen=True)
class Dedupe:
    """For `secs`, a job with this key in this lane is a repeat.

    With `content`, a caller is retrying: it must send the same, and a failed job runs again.
    Without, a platform is redelivering: the repeat is dropped, whatever became of the first.
    `revision` is a subject and its version. A job that brings its subject's latest version is dropped too.
    """

    key: str
    content: str | None
    secs: int
    revision: tuple[str, str] | None = None


class QueueMode(StrEnum):
    """What a job does about its speaker's job ahead of it."""

    FOLLOWUP = auto()
    COLLECT = auto()
    STEER = auto()
    INTERRUPT = auto()


@dataclass(frozen=True)
class Merging:
    """`mode` holds unless the speaker has chosen another. Jobs of one `bundle` merge in any mode.

    A `straggler` is taken only while another job of its bundle is in the lane.
    A job that `has_files` is not interrupted until they are read, and then takes the newcomer in.
    One that stays `apart` merges into no other, but interrupts and takes others in as usual.
    """

    mode: QueueMode
    bundle: str | None = None
    straggler: bool = False
    has_files: bool = False
    apart: bool = False


@dataclass(frozen=True)
class NewJob:
    """With `result` it is answered already, and passes the queue.

    It may then stop the job `stops`, set its speaker's mode to `chooses`, and start the jobs `then`.
    `speaker` tells apart the people who stand for one owner.
    One that is `unless_waiting` is dropped if its lane has a job that has not begun.
    Its `journal` starts with these entries, which go when it ends.
    Until Redis's clock reads `not_before_ms` it is parked, and holds up the jobs behind it in its lane.
    A `listed` one is a message, and puts its lane among the conversations that an operator sees.
    """

    lane: str
    kind: str
    owner: Principal
    payload: Json
    dedupe: Dedupe | None = None
    result: Json | None = None
    stops: str | None = None
    chooses: QueueMode | None = None
    then: Sequence["NewJob"] = ()
    merging: Merging | None = None
    max_queued: int | None = None
    speaker: str | None = None
    unless_waiting: bool = False
    pool: str = DEFAULT_POOL
    journal: Mapping[str, Json] = field(default_factory=dict)
    not_before_ms: int | None = None
    listed: bool = False


@dataclass(frozen=True)
class Job:
    """`attempts` counts its claims, less those that ended with its parking or its move.

    It waits for the `absent_pool`, which has no worker, or has waited too long for the `stranded_in` one.
    A child's `top` is the job that its ancestors began with, in `top_lane`. Any other job is its own.
    A sequel, such as a reply, `follows` the job that started it.
    """

    id: str
    lane: str
    kind: str
    owner: str
    payload: Json
    status: Status
    result: Json | None
    cause: str | None
    attempts: int
    has_paused: bool
    deaths: int
    stop_requested: bool
    accepted_at_ms: int
    ended_at_ms: int
    trace: str | None
    pool: str
    absent_pool: str | None
    stranded_in: str | None
    top: str
    top_lane: str
    follows: str | None = None

    @classmethod
    def parse(cls, job_id: str, fields: dict[str, str]) -> "Job":
        return cls(
            id=job_id,
            lane=fields["lane"],
            kind=fields["kind"],
            owner=fields["owner"],
            payload=orjson.loads(fields["payload"]),
            status=Status(fields["status"]),
            result=orjson.loads(fields.get("result", "null")),
            cause=fields.get("cause"),
            attempts=int(fields.get("attempts", 0)) - int(fields.get("parkings", 0)),
            has_paused="parkings" in fields,
            deaths=int(fields.get("deaths", 0)),
            stop_requested="stop" in fields,
            accepted_at_ms=int(fields["accepted_at"]),
            ended_at_ms=int(fields.get("ended_at", 0)),
            trace=fields.get("trace"),
            pool=fields.get("pool", DEFAULT_POOL),
            absent_pool=fields.get("absent"),
            stranded_in=fields.get("stranded"),
            top=fields.get("top", job_id),
            top_lane=fields.get("top_lane", fields["lane"]),
            follows=fields.get("follows"),
        )


@dataclass(frozen=True)
class Claim:
    """A job with the right to run it. `log` is its lane's window: records by their index from the end.

    `session` is the id of the lane's log. A log from an earlier release may have none.
    `model` is the one that was chosen for the lane.
    """

    job: Job
    fence: str
    journal: dict[str, Json]
    log: dict[int, str]
    at_ms: int
    jobs_behind: int
    has_log: bool
    session: str | None
    model: str | None

    @property
    def waited_secs(self) -> float:
        return (self.at_ms - self.job.accepted_at_ms) / 1000


@dataclass(frozen=True)
class Append:
    """A record for the lane's log. The next job is given the records in `window`, where this one is -1.

    `owner` finds the log by the id `session`, under `title` unless it has one. The `first` record begins it.
    """

    record: str
    window: list[int]
    messages: int
    keep_secs: int
    session: str = ""
    owner: str = ""
    first: bool = False
    title: str = ""


@dataclass(frozen=True)
class Resume:
    """An earlier log of the lane, to go on in."""

    owner: str
    session: str


@dataclass(frozen=True)
class Outcome:
    """`cause` is the operator's account of a failure, which the sender does not see.

    The jobs `then` are stored in the same step as the result.
    """

    result: Json
    cause: str | None = None
    append: Append | None = None
    new_log: bool = False
    then: Sequence[NewJob] = ()
    resume: Resume | None = None

    @property
    def status(self) -> Status:
        return STATUS_OF_LAST_FRAME[self.result["type"]]


def last_frame_for(error: LanewayError) -> Json:
    if isinstance(error, Stopped):
        return {"type": "aborted"}
    return {"type": "error", "message": error.message, "code": error.code.upper()}


def stored_pool(pool: str) -> str | None:
    """The scripts know the default pool as none, like the jobs of earlier releases."""
    return None if pool == DEFAULT_POOL else pool


def pair_up(flat: Sequence[str]) -> dict[str, str]:
    """A hash as a script returns it."""
    return dict(zip(flat[::2], flat[1::2], strict=True))
