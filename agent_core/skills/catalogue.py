"""The skills that a principal may use, and those whose schemas a model is sent."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from heapq import nlargest
from typing import Literal

from agent_core.identity.principals import Principal
from agent_core.sessions.transcript import Entry
from agent_core.skills.changes import Changes, RemoteKit, StoredKit
from agent_core.skills.function import FunctionSkill
from agent_core.skills.policy import Policy
from agent_core.skills.protocol import (
    SERVER_MARK,
    Kit,
    KitByAgent,
    Skill,
    SkillError,
    kit_for,
    server_of,
)
from agent_core.text import shorten

LOADER = "load_tools"
LOADED_AT_ONCE = 5
MAX_INDEX_CHARS = 1500
WHY = "`laneway mcp list` tells the operator why."
WORD = re.compile(r"[^\W_]+")
Source = Literal["built_in", "plugin", "mcp", "workflow"]


class Catalogue:
    def __init__(
        self,
        built_in: Sequence[Kit],
        added: Kit,
        remote: RemoteKit,
        stored: StoredKit,
        result_reader: Skill,
        changes: Changes,
        policy: Policy,
        max_schemas: int,
    ) -> None:
        self.servers = remote.servers
        # In no kit: every turn may use it, a hook's too, but it is offered only with a trimmed result.
        self.result_reader = result_reader
        self._kits = [*built_in, added, remote.skills, stored.skills]
        self._built_in = built_in
        self._added = added
        self._agents_kits = [
            own for kit in built_in if isinstance(kit, KitByAgent) for own in kit.own.values()
        ]
        self._remote = remote
        self._stored = stored
        self._changes = changes
        self._policy = policy
        self._max_schemas = max_schemas
        # Making a skill builds its schema, which is too slow for every step of a turn.
        self._loader = cache(self._loader_within)

    def __contains__(self, name: str) -> bool:
        kits = (*self._kits, *self._agents_kits)
        return name in (LOADER, self.result_reader.name) or any(name in kit for kit in kits)

    def usable_by(self, principal: Principal) -> list[Skill]:
        skills = (skill for kit in self._kits for skill in kit_for(principal.agent, kit).values())
        return [skill for skill in skills if self._policy.may_use(principal, skill.name)]

    def with_sources(self) -> list[tuple[Skill, Source]]:
        """Every skill, also those that only some agent has."""
        kits: list[tuple[Kit, Source]] = [
            *((kit, "built_in") for kit in (*self._agents_kits, *self._built_in)),
            (self._added, "plugin"),
            (self._remote.skills, "mcp"),
            (self._stored.skills, "workflow"),
        ]
        return [*{name: (skill, source) for kit, source in kits for name, skill in kit.items()}.values()]

    def served_to(self, principal: Principal) -> list[Skill]:
        """What an MCP client of this principal's may call."""
        return [skill for skill in self.usable_by(principal) if skill.name not in self._remote.unserved]

    def served(self, name: str) -> Skill | None:
        """The skill that MCP clients know by this name, whether or not a given one may use it."""
        return None if name in self._remote.unserved else self._named(name)

    def is_agents_own(self, principal: Principal, name: str) -> bool:
        """Whether the acting agent has a version of this skill that others do not."""
        return self._named(name, principal.agent) is not self._named(name)

    async def settled(self, name: str | None = None) -> None:
        """Just after the start, waits a short while for the remote servers' tools.

        Given a skill's name, it waits for that one's server alone, for as long as that may take to connect.
        """
        if name is not None:
            if state := self.servers.get(server_of(name)):
                await state.tried.wait()
            elif name.startswith(self._stored.prefix) and name not in self:
                # It may have been added a moment ago.
                await self._stored.refresh()
        elif (contact := self._remote.first_contact) and not contact.done():
            await asyncio.wait([contact])

    def on_change(self, callback: Callable[[], None]) -> None:
        """It is called on the loop whenever this replica's skills have changed."""
        self._changes.subscribe(callback)

    def find(self, principal: Principal, name: str) -> Skill | None:
        """A skill that the principal may not use is as absent as one that does not exist."""
        if name == LOADER:
            return self._loader_for(principal) if self._split(principal)[1] else None
        if name == self.result_reader.name:
            return self.result_reader
        skill = self._named(name, principal.agent)
        return skill if skill and self._policy.may_use(principal, name) else None

    def explain_absence(self, principal: Principal, name: str) -> str:
        """Models often write read_file for file_read."""
        name = shorten(name, 64)
        state = self.servers.get(server_of(name))
        if state and state.status != "ok" and self._policy.may_use(principal, name):
            return f"The MCP server {server_of(name)} is not connected, so the call was not made. {WHY}"
        known = {"_".join(sorted(_words(skill.name))): skill.name for skill in self.usable_by(principal)}
        close = get_close_matches("_".join(sorted(_words(name))), known, n=1, cutoff=0.8)
        hint = f" Did you mean {known[close[0]]}?" if close else ""
        return f"There is no skill called {name} that you may use.{hint}"

    def briefings(self, principal: Principal) -> list[str]:
        return [skill.briefing for skill in self.usable_by(principal) if skill.briefing]

    def offer(self, principal: Principal, entries: Iterable[Entry]) -> list[Skill]:
        """What has been loaded is read from the conversation, so every replica offers the same."""
        at_hand, deferred = self._split(principal)
        if not deferred:
            return at_hand
        loader = copy(self._loader_for(principal))
        loader.description += f" There are: {self._index_of(deferred)}"
        latest = dict.fromkeys(name for name in reversed([*_names_met(entries)]) if name in deferred)
        loaded = {*[*latest][: max(self._max_schemas, LOADED_AT_ONCE)]}
        return [*at_hand, loader, *(skill for name, skill in deferred.items() if name in loaded)]

    def _index_of(self, names: Collection[str]) -> str:
        """Where all do not fit, the servers with most tools are only counted, so that none goes unnamed."""
        counts = Counter(server_of(name) for name in names if name in self._remote.skills)
        index = list(names)
        for server, count in counts.most_common():
            if len(", ".join(index)) > MAX_INDEX_CHARS:
                others = (name for name in index if server_of(name) != server)
                index = [f"{server}{SERVER_MARK}* ({count} tools, by keyword)", *others]
        return shorten(", ".join(index), MAX_INDEX_CHARS)

    def _named(self, name: str, agent: str | None = None) -> Skill | None:
        kits = (kit_for(agent, kit) for kit in self._kits)
        return next((kit[name] for kit in kits if name in kit), None)

    def _split(self, principal: Principal) -> tuple[list[Skill], Kit]:
        usable = self.usable_by(principal)
        if len(usable) <= self._max_schemas:
            return usable, {}
        kits = [kit_for(principal.agent, kit) for kit in self._built_in]
        built_in = [skill for skill in usable if any(skill.name in kit for kit in kits)]
        at_hand = built_in[: self._max_schemas]
        return at_hand, {skill.name: skill for skill in usable[len(at_hand) :]}

    def _loader_for(self, principal: Principal) -> FunctionSkill:
        return self._loader(replace(principal, name=""))

    def _loader_within(self, rights: Principal) -> FunctionSkill:
        """A skill's context does not say what a hook's turn, or an agent, is limited to."""

        async def load(query: str) -> str:
            """Make more tools available, by their names or by keywords."""
            return self._load(rights, query)

        return FunctionSkill(load, "read", LOADER)

    def _load(self, principal: Principal, query: str) -> str:
        deferred = self._split(principal)[1]
        query = query[:1000]
        found = [deferred[name] for name in re.findall(r"[\w-]+", query) if name in deferred]
        if not found:
            wanted = _words(query)
            scores = {
                name: 2 * len(wanted & _words(name)) + len(wanted & _words(skill.description))
                for name, skill in deferred.items()
            }
            found = [
                deferred[name]
                for name in nlargest(LOADED_AT_ONCE, scores, scores.__getitem__)
                if scores[name]
            ]
        if not found:
            raise SkillError("No further tool matches that. Try a name from the list, or other words.")
        return "\n".join(f"{skill.name} is now available." for skill in found)


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in WORD.findall(text.casefold())}


def _names_met(entries: Iterable[Entry]) -> Iterator[str]:
    """The skills that were called, and those that the loader named."""
    loads = set()
    for entry in entries:
        if entry["role"] == "assistant":
            yield from (call["name"] for call in entry["calls"])
            loads = {call["id"] for call in entry["calls"] if call["name"] == LOADER}
        elif entry["role"] == "skill" and entry["call_id"] in loads:
            yield from (line.partition(" ")[0] for line in entry["text"].splitlines())
