"""Schedules that start a workflow every second, while the faults strike."""

import asyncio
import time
from datetime import datetime

from tests.faults.clients import Client
from tests.faults.record import STEPS, ScheduledRun

LOOK_SECS = 1
# A step whose outcome is unknown ends on `error`, and the run goes on.
WORKFLOW = """
name: stamps
description: Stamps the run twice.
steps:
  - name: first
    skill: stamp
    arguments: {run: "{{ run.id }}", step: first}
    retries: 2
    routes: {ok: second, error: second}
  - name: second
    skill: stamp
    arguments: {run: "{{ run.id }}", step: second}
    routes: {ok: end, error: end}
output: "{{ run.id }} {{ steps.first.branch }} {{ steps.second.branch }}"
"""


def add_workflow(site):
    (file := site.home / "stamps.yaml").write_text(WORKFLOW)
    site.cli("workflows", "add", str(file))


class Clockwork(Client):
    """One principal's schedule. Several lie in different shards, so that every replica gets some runs."""

    async def converse(self):
        schedule = await self._make()
        self._record.schedules_behind.add(self.conversation.name)
        while self._traffic.goes_on():
            await asyncio.sleep(LOOK_SECS)
            await self._read(schedule)
        self._record.watched_until = min(self._record.watched_until, time.monotonic())
        last_second = time.time()
        runs = []
        while not any(run.due > last_second for run in runs):
            await asyncio.sleep(LOOK_SECS / 4)
            runs = await self._read(schedule)
        self._record.schedules_behind.remove(self.conversation.name)

    async def _make(self):
        wish = {"when": "every 1s", "workflow": "stamps", "missed": "all", "overlap": "queue"}
        key = {"Idempotency-Key": "schedule"}
        while True:
            answer = await self._request(
                self._any_edge(), "POST", "/v1/schedules", (200, 201), key, json=wish
            )
            if answer:
                return answer[1]["id"]
            await asyncio.sleep(LOOK_SECS / 4)

    async def _read(self, schedule):
        answer = await self._request(self._any_edge(), "GET", f"/v1/schedules/{schedule}", (200,))
        # All principals use the same key, and so their schedules have the same id.
        runs = [_parse(self.conversation.name, entry) for entry in answer[1]["history"]] if answer else []
        self._record.runs.update(runs)
        return runs


def _parse(schedule, entry):
    due = round(datetime.fromisoformat(entry["due_at"]).timestamp())
    if entry["status"] != "done":
        return ScheduledRun(schedule, due, f"{entry['status']}: {entry['note']}")
    run, *branches = entry["note"].split()
    return ScheduledRun(schedule, due, "done", run, tuple(zip(STEPS, branches, strict=True)))
