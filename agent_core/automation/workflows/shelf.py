"""The definitions, which all replicas share."""

import asyncio
from collections.abc import Collection
from difflib import get_close_matches
from typing import Any

import orjson

from agent_core.automation.workflows.definition import Workflow
from agent_core.errors import Conflict, NotFound
from agent_core.store.keys import SKILLS, Key
from agent_core.store.scripts import Script
from agent_core.store.store import Store
from agent_core.text import Json, shorten, to_json, well_formed

SHELVE = Script(__package__, "shelve")
UNSHELVE = Script(__package__, "unshelve")
MAX_WORKFLOWS = 200


class NoSuchWorkflow(NotFound):
    code = "unknown_workflow"

    def __init__(self, name: str, known: Collection[str] = ()) -> None:
        name = well_formed(shorten(name, 64))
        close = "".join(f" Did you mean {each}?" for each in get_close_matches(name.lower(), known, n=1))
        super().__init__(f"There is no workflow called {name} that you may use.{close}")


class Shelf:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def put(self, workflow: Workflow, source: str) -> bool:
        """Whether it took the place of another of its name."""
        record = to_json({"v": 1, "definition": workflow.stored(), "source": source})
        verdict = await self._store.run(SHELVE, SKILLS, name=workflow.name, record=record, most=MAX_WORKFLOWS)
        if verdict == "full":
            raise Conflict(f"There are {MAX_WORKFLOWS} workflows already. Remove one first.")
        return bool(verdict == "replaced")

    async def remove(self, name: str) -> None:
        await self._record(name)
        await self._store.run(UNSHELVE, SKILLS, name=name)

    async def all(self) -> list[Workflow]:
        records: Any = await self._store.call(lambda client: client.hgetall(SKILLS.key(Key.WORKFLOWS)))
        return await asyncio.to_thread(
            lambda: [Workflow(**orjson.loads(records[name])["definition"]) for name in sorted(records)]
        )

    async def get(self, name: str) -> Workflow:
        return Workflow(**(await self._record(name))["definition"])

    async def source(self, name: str) -> str:
        """The file as it was added."""
        return str((await self._record(name))["source"])

    async def _record(self, name: str) -> Json:
        key = SKILLS.key(Key.WORKFLOWS)
        if not (record := await self._store.call(lambda client: client.hget(key, well_formed(name)))):
            raise NoSuchWorkflow(name)
        return dict(orjson.loads(record))
