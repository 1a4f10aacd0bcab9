"""A session as one owner sees it, and how sessions are named."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from agent_core.errors import InvalidInput, NotFound
from agent_core.identity.principals import NAME
from agent_core.sessions.transcript import TurnRecord
from agent_core.store.keys import address, as_address
from agent_core.text import Json, iso_time, well_formed

SESSION_ID = re.compile(r"[0-9a-f]{20}")
OF_A_CHAT = re.compile(r"[\w.~%-]{1,100}(:[\w.~%-]{1,200}){1,2}", re.ASCII)
MAX_SESSION_CHARS = 128


class NoSession(NotFound):
    def __init__(self) -> None:
        super().__init__("There is no such session. It may have expired, or have been deleted.")


@dataclass(frozen=True)
class Session:
    """`length` counts all records of its log, and `turns` the owner's.

    The first `copied` came by its `origin`, an import or a fork. `window` is as the lanes store it.
    """

    id: str
    owner: str
    lane: str
    log: str
    title: str
    title_chosen: bool
    length: int
    turns: int
    messages: int
    updated_ms: int
    current: bool
    origin: str | None
    copied: int
    window: str | None
    copy_of: str | None

    @classmethod
    def parse(cls, owner: str, described: Sequence[Any]) -> "Session":
        entry, length, in_use, title, chosen, turns, messages, updated, *rest = described
        origin, copied, put_by, copy_of = rest
        session_id, log, lane = entry.split(" ", 2)
        return cls(
            id=session_id,
            owner=owner,
            lane=lane,
            log=log,
            title=title or "",
            title_chosen=bool(chosen),
            length=length,
            turns=int(turns or length),
            messages=int(messages or 2 * length),
            updated_ms=int(updated or 0) or _begun_ms(session_id),
            current=bool(in_use),
            origin=origin,
            copied=int(copied or 0),
            window=in_use or put_by,
            copy_of=copy_of,
        )

    @property
    def begun_ms(self) -> int:
        return _begun_ms(self.id)

    @property
    def version(self) -> str:
        """A fork has its source's, until either has another turn."""
        return self.copy_of if self.copy_of and self.length == self.copied else f"{self.id}:{self.length}"

    @property
    def name(self) -> str | None:
        return name_of(self.lane)

    @property
    def place(self) -> str:
        return place_of(self.lane)

    def can_go_on_in(self, lane: str) -> bool:
        """Anywhere else it is forked. So is one whose window could show another principal's records."""
        return self.lane == lane and self.turns == self.length and self.window is not None

    def shown(self) -> Json:
        return {
            "id": self.id,
            "principal": self.owner,
            "title": self.title,
            "name": self.name,
            "place": self.place,
            "current": self.current,
            "origin": self.origin,
            "turns": self.turns,
            "messages": self.messages,
            "begun_at": iso_time(self.begun_ms),
            "updated_at": iso_time(self.updated_ms),
        }


def session_id_for(job_id: str, at_ms: int) -> str:
    """The time, so that ids sort by age, then the job's shard, then enough to tell twins apart."""
    return f"{at_ms:011x}{job_id[:2]}{hashlib.sha256(job_id.encode()).hexdigest()[:7]}"


def _begun_ms(session_id: str) -> int:
    return int(session_id[:11], 16)


def shard_of(session_id: str) -> int:
    return int(session_id[11:13], 16)


def check_session(name: str) -> None:
    if not 1 <= len(name) <= MAX_SESSION_CHARS:
        raise InvalidInput(
            f"A session's name has 1 to {MAX_SESSION_CHARS} characters.", code="invalid_session"
        )


def check_owner(name: str) -> None:
    if not (NAME.fullmatch(name) or OF_A_CHAT.fullmatch(name)):
        meant = as_address(well_formed(name))
        fix = f"Write it as {meant}." if OF_A_CHAT.fullmatch(meant) else "`laneway sessions list` shows some."
        raise InvalidInput(f"That cannot be a principal's name. {fix}")


def conversation_of(principal: str, session: str) -> str:
    return address("api", principal, session)


def name_of(lane: str) -> str | None:
    """Only a conversation over the API has one."""
    kind, *parts = lane.split(":")
    return unquote(parts[1]) if kind == "api" else None


def place_of(lane: str) -> str:
    """Its name, or its chat as the config writes one, or its hook."""
    if (name := name_of(lane)) is not None:
        return name
    kind, first, *rest = re.split("[:/]", lane)
    return unquote(":".join([first, *rest[1:]] if kind == "chat" else [kind, first]))


def is_group(principal: str) -> bool:
    return principal.split(":")[1:-1] == ["group"]


def owns(owner: str, record: TurnRecord) -> bool:
    """For a log that `owner` lists. Older records of a group name only their speaker, and a blank nobody."""
    return bool(record["principal"]) and (is_group(owner) or record["principal"] == owner)
