"""Workflows' runs as resources."""

import re

from agent_core.automation.workflows.runs import NoSuchRun, Runs
from agent_core.resources.family import Listed
from agent_core.text import Json, to_json


class RunResources:
    name = "runs"
    description = "One of your runs of a workflow: how it stands, its input and output, and each step."
    template = "{id}"
    media_type = "application/json"
    # When the next one began, and its id. Unlike a count, that stays true as runs come and go.
    place = re.compile(r"[0-9T:.+-]{29} [0-9a-f]{26}")

    def __init__(self, runs: Runs) -> None:
        self._runs = runs

    async def page(self, principal: str, place: str | None, size: int) -> tuple[list[Listed], str | None]:
        runs = sorted(await self._runs.latest(principal, limit=None), key=_place_of, reverse=True)
        rest = [run for run in runs if place is None or _place_of(run) <= place]
        return list(map(_listed, rest[:size])), _place_of(rest[size]) if len(rest) > size else None

    async def read(self, principal: str, item: str, query: dict[str, str]) -> str | None:
        try:
            return to_json(await self._runs.get(principal, item))
        except NoSuchRun:
            return None

    async def suggest(self, principal: str) -> list[str]:
        return [run["id"] for run in await self._runs.latest(principal, limit=100)]

    def items_in(self, details: str) -> list[str]:
        return [details]


def _place_of(run: Json) -> str:
    return f"{run['started_at']} {run['id']}"


def _listed(run: Json) -> Listed:
    about = f"A run of the workflow {run['workflow']}, begun at {run['started_at']}."
    return Listed(run["id"], f"{run['workflow']}: run of {run['started_at'][:19]}Z", about)
