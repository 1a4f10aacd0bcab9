"""Who is known, which chats are theirs, and their ways in."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import orjson

from agent_core.automation.schedules.timers import Timers
from agent_core.identity.pairing import CONSOLE, OAUTH
from agent_core.identity.principals import TERMINAL
from agent_core.memory.entries import SHARED
from agent_core.services import Services
from agent_core.sessions.session import check_owner, is_group
from agent_core.store.keys import IDENTITY, Key
from agent_core.store.scripts import Script
from agent_core.store.store import Store
from agent_core.text import Json
from agent_core.upkeep.keyspace import Keyspace, unlink
from agent_core.upkeep.kinds import NOBODYS
from agent_core.upkeep.names import is_background, owner_of_key, owners_of_lane

CUT_OFF = Script(__package__, "cut_off", "agent_core.identity:end_token", "agent_core.chats:person")
END_ERASURE = Script(__package__, "end_erasure", "agent_core.chats:person")
PURPOSES = ("", OAUTH, CONSOLE)


@dataclass(frozen=True)
class Person:
    """`names` has the chats that are linked to `name` too: what they said before the link is under theirs."""

    name: str
    names: frozenset[str]
    # A group's workflow runs, whose lanes are named for those who started them.
    other_lanes: frozenset[str] = frozenset()

    @property
    def linked(self) -> list[str]:
        return sorted(self.names - {self.name})

    def has_lane(self, lane: str) -> bool:
        return lane.partition("/")[0] in self.other_lanes or not self.names.isdisjoint(owners_of_lane(lane))

    def acts_in(self, principal: str, lane: str) -> bool:
        """All that is done in a group is the group's too, and a notification is its reader's."""
        return principal in self.names or (
            (is_group(self.name) or is_background(lane)) and self.has_lane(lane)
        )


async def person_called(store: Store, name: str) -> Person:
    check_owner(name)
    people = await _records(store, Key.PEOPLE)
    links = {chat: row.get("principal", row.get("erasing")) for chat, row in people.items()}
    names = {name}
    while more := {chat for chat, principal in links.items() if principal in names} - names:
        names |= more
    return Person(name, frozenset(names))


async def everyone(services: Services) -> list[Json]:
    store = services.store
    keys = await Keyspace.of(store, without=NOBODYS)
    roles, people = await _rows(store, Key.ROLES), await _records(store, Key.PEOPLE)
    tokens = Counter(token.principal for token in await services.tokens.describe_all())
    sessions = Counter([session.owner async for session in services.sessions.all_of(None)])
    names = {*roles, *people, *filter(None, map(owner_of_key, keys))} - {SHARED, TERMINAL}
    return [
        {
            "name": name,
            "role": roles.get(name),
            "linked_to": people.get(name, {}).get("principal"),
            "tokens": tokens[name],
            "sessions": sessions[name],
        }
        for name in sorted(names)
    ]


@dataclass(frozen=True)
class Access:
    person: Person
    role: str | None
    tokens: list[Json]
    chats: list[Json]
    pairing_codes: int
    code_keys: list[str]

    @classmethod
    async def find(cls, services: Services, person: Person, keys: Keyspace) -> "Access":
        store, names = services.store, person.names
        people, aliases = await _records(store, Key.PEOPLE), await _rows(store, Key.ALIASES)
        strangers = await _records(store, Key.STRANGERS)
        codes = [code for each in PURPOSES for code in (await _records(store, Key.CODES, each)).values()]
        links = keys.read(Key.LINK, lambda pipeline, key: pipeline.hmget(key, "principal", "offered_by"))
        grants = keys.read(Key.OAUTH_CODE, lambda pipeline, key: pipeline.get(key))
        return cls(
            person,
            role=(await _rows(store, Key.ROLES)).get(person.name),
            tokens=[vars(each) for each in await services.tokens.describe_all() if each.principal in names],
            chats=[
                {
                    "identity": name,
                    "alias": aliases.get(name),
                    "approved": "approved" in people.get(name, ()),
                    "linked_to": people.get(name, {}).get("principal"),
                    "asked_to_pair_as": strangers.get(name, {}).get("name"),
                }
                for name in sorted(names & {*people, *aliases, *strangers})
            ],
            pairing_codes=sum(code["grant"]["principal"] in names for code in codes),
            code_keys=[key async for key, named in links if names.intersection(named)]
            + [key async for key, code in grants if orjson.loads(code)["grant"]["principal"] in names],
        )

    def counts(self) -> dict[str, int]:
        return {
            "role": int(self.role is not None),
            "tokens": len(self.tokens),
            "open_codes": self.pairing_codes + len(self.code_keys),
            "chat_identities": len(self.chats),
        }

    async def cut_off(self, store: Store) -> None:
        await unlink(store, self.code_keys)
        names, name = list(self.person.names), self.person.name
        await store.run(CUT_OFF, IDENTITY, replicated=True, person=name, names=names, purposes=PURPOSES)


async def revoke_token(services: Services, token_id: str) -> tuple[str, int]:
    """Whose it was, and how many of their schedules are active: a thief may have left one behind."""
    principal = await services.tokens.revoke(token_id)
    schedules = await Timers(services.shards).all(principal)
    return principal, sum(each.state == "active" for each in schedules)


async def end_erasure(store: Store, person: Person) -> None:
    await store.run(END_ERASURE, IDENTITY, replicated=True, names=list(person.names))


async def _rows(store: Store, kind: Key, name: str = "") -> dict[str, str]:
    rows: Any = await store.call(lambda client: client.hgetall(IDENTITY.key(kind, name)))
    return dict(rows)


async def _records(store: Store, kind: Key, name: str = "") -> dict[str, Json]:
    return {field: orjson.loads(row) for field, row in (await _rows(store, kind, name)).items()}
