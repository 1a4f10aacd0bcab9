"""The principals that the store's own lists name, found without a walk over its keys."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import orjson

from agent_core.identity.principals import NAME, TERMINAL, Role
from agent_core.skills.audit import Audit
from agent_core.store.client import Client
from agent_core.store.keys import IDENTITY, Key, as_address
from agent_core.store.store import Store

ROWS_A_STEP = 1000


@dataclass(frozen=True)
class Listed:
    """`role` is None unless one is stored. `chats` are the identities that are linked to it."""

    name: str
    role: Role | None
    approved: bool
    linked_to: str | None
    chats: list[str]


@dataclass(frozen=True)
class Roll:
    roles: dict[str, str]
    approved: set[str]
    links: dict[str, str]
    chats: dict[str, list[str]]
    names: list[str]
    aliases: dict[str, str]

    @classmethod
    async def read(cls, store: Store, audit: Audit, configured: Iterable[str]) -> "Roll":
        """A group, or a guest of an open channel, is on it only once a skill has run for them."""
        roles, people = await _rows(store, Key.ROLES), await _rows(store, Key.PEOPLE)
        aliases = await _rows(store, Key.ALIASES)
        # The config may list a chat identity by its alias, which is nobody's name.
        others = {*configured, *aliases, *await audit.actors()} - {TERMINAL, *aliases.values()}
        return await asyncio.to_thread(cls._of, roles, people, aliases, others)

    @classmethod
    def _of(
        cls, roles: dict[str, str], people: dict[str, str], aliases: dict[str, str], others: set[str]
    ) -> "Roll":
        records = {identity: orjson.loads(row) for identity, row in sorted(people.items())}
        links = {identity: each["principal"] for identity, each in records.items() if "principal" in each}
        chats = defaultdict[str, list[str]](list)
        for identity, principal in links.items():
            chats[principal].append(identity)
        approved = {identity for identity, each in records.items() if "approved" in each}
        # Those with names of their own come before chats and hooks.
        names = sorted(
            {*roles, *people, *others}, key=lambda name: (not NAME.fullmatch(name), name.lower(), name)
        )
        return cls(roles, approved, links, dict(chats), names, aliases)

    def matching(self, text: str) -> list[str]:
        """A name that is typed in full comes first."""
        wanted = as_address(text.strip()).lower()
        spellings = (wanted, wanted.replace("@", "%40").replace("+", "%2b"))
        found = [name for name in self.names if any(each in name.lower() for each in spellings)]
        return sorted(found, key=lambda name: name.lower() != wanted)

    def ids_of(self, name: str) -> set[str]:
        return {name, self.aliases.get(name, name)}

    def describe(self, name: str) -> Listed:
        role = Role(self.roles[name]) if name in self.roles else None
        return Listed(name, role, name in self.approved, self.links.get(name), self.chats.get(name, []))


async def _rows(store: Store, kind: Key) -> dict[str, str]:
    rows, cursor = dict[str, str](), None
    while cursor != 0:
        cursor, some = await store.call(partial(_step, IDENTITY.key(kind), cursor or 0))
        rows |= some
    return rows


async def _step(key: str, cursor: int, client: Client) -> Any:
    return await client.hscan(key, cursor, count=ROWS_A_STEP)
