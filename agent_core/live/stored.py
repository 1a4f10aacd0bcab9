"""The live settings in Redis: dotted keys with their values, and the changes that led to them."""

import re
import secrets
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NotRequired, TypedDict

import orjson

from agent_core.config.references import PREFIX
from agent_core.config.secret_key import KeyReplaced, SecretKey
from agent_core.errors import InvalidInput, TooLarge
from agent_core.store.keys import IDENTITY
from agent_core.store.scripts import Script
from agent_core.store.store import Store
from agent_core.text import Json, to_json
from agent_core.vault.records import Record
from agent_core.vault.rules import MAX_SECRETS

READ = Script(__package__, "read")
WRITE = Script(__package__, "write", "agent_core.vault:sealed")
FORMAT = 1
MAX_CHANGES = 100
MAX_BYTES = 256 * 1024
# A key that was replaced stays in the vault for this many changes, so that a revert can bring it back.
CHANGES_THAT_KEEP_KEYS = 10
OWN_SECRETS = "live."


class Edit(TypedDict):
    """A side is missing where the key had, or has, no live value."""

    key: str
    before: NotRequired[Any]
    after: NotRequired[Any]


class Change(TypedDict):
    v: int
    id: str
    version: int
    at: int
    by: str
    reverts: int | None
    edits: list[Edit]


@dataclass(frozen=True)
class State:
    """Changes are told apart by `id`, since a restore can take `version` back. `history` is newest first."""

    version: int = 0
    id: str = ""
    values: Json = field(default_factory=dict)
    history: Sequence[Change] = ()


def edits_between(before: Json, after: Json) -> list[Edit]:
    edits = []
    for key in dict.fromkeys([*after, *before]):
        edit = Edit(key=key)
        if key in before:
            edit["before"] = before[key]
        if key in after:
            edit["after"] = after[key]
        if (key in before) != (key in after) or before[key] != after[key]:
            edits.append(edit)
    return edits


def new_secret_name(key: str) -> str:
    return f"{OWN_SECRETS}{re.sub(r'[^A-Za-z0-9_.-]', '_', key)[:48]}.{secrets.token_hex(4)}"


def secrets_named(values: Iterable[object]) -> set[str]:
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return {item.removeprefix(PREFIX) for item in items if isinstance(item, str) and item.startswith(PREFIX)}


class StoredSettings:
    def __init__(self, store: Store, secret_key: SecretKey) -> None:
        self._store = store
        self._key = secret_key

    async def read(self, *, history: bool = False) -> State:
        stored, changes = await self._store.run(READ, IDENTITY, history=history or None)
        if not stored:
            return State()
        fields = orjson.loads(stored)
        return State(fields["version"], fields["id"], fields["values"], [*map(orjson.loads, changes)])

    async def write(
        self, earlier: State, values: Json, keys: Mapping[str, str], by: str, reverts: int | None
    ) -> Change | None:
        """None if `earlier`, which has its history, is no longer the newest. `keys` go into the vault."""
        now, change_id, version = int(time.time()), secrets.token_hex(8), earlier.version + 1
        edits = edits_between(earlier.values, values)
        change = Change(v=FORMAT, id=change_id, version=version, at=now, by=by, reverts=reverts, edits=edits)
        state = to_json({"v": FORMAT, "id": change_id, "version": version, "values": values})
        if len(state.encode()) > MAX_BYTES:
            raise TooLarge(f"The live settings would pass their limit of {MAX_BYTES // 1024} KiB.")
        records = (
            Record(name, (), change_id, now, now).holding(key, self._key) for name, key in keys.items()
        )
        verdict = await self._store.run(
            WRITE,
            IDENTITY,
            replicated=True,
            id=change_id,
            follows=earlier.id,
            state=state,
            change=to_json(change),
            most_changes=MAX_CHANGES,
            sealed=[{"name": record.name, "record": to_json(record)} for record in records],
            spent=_spent(values, [change, *earlier.history]),
            fingerprint=self._key.fingerprint,
            most_secrets=MAX_SECRETS,
        )
        if verdict == "other_key":
            raise KeyReplaced("The secret key has been replaced. Try again where the new one is in use.")
        if verdict == "full":
            raise InvalidInput(f"The store holds {MAX_SECRETS} secrets, the limit. Remove one first.")
        return change if verdict == "stored" else None


def _spent(values: Json, history: Sequence[Change]) -> list[str]:
    """The keys that were given live, and that only the change which now grows too old could bring back."""

    def replaced_by(changes: Sequence[Change]) -> set[str]:
        return secrets_named(edit.get("before") for change in changes for edit in change["edits"])

    kept = secrets_named(values.values()) | replaced_by(history[:CHANGES_THAT_KEEP_KEYS])
    aged = replaced_by(history[CHANGES_THAT_KEEP_KEYS : CHANGES_THAT_KEEP_KEYS + 1])
    return [name for name in aged - kept if name.startswith(OWN_SECRETS)]
