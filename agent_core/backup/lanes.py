"""Copies lanes while they move: each is cut at one instant, and its jobs are held to that cut."""

import re

from agent_core.backup.copier import Copier
from agent_core.backup.kinds import id_of, pattern, slot_of
from agent_core.backup.servers import Servers
from agent_core.lanes.specs import RELAY
from agent_core.store.keys import Key
from agent_core.store.scripts import Script
from agent_core.text import Json

READ_LANE = Script(__package__, "read_lane", "pages", "agent_core.lanes:queue")
READ_JOB = Script(__package__, "read_job", "pages")
READ_SEEN = Script(__package__, "read_seen", "pages")
# Lanes that a commit elsewhere fills, in the order in which work flows: a pattern for SCAN, and an exact one.
# Each is read after those that feed it, so that work on its way is caught twice rather than never.
DOWNSTREAM = {
    f"*/{RELAY}": re.compile(f".*/{RELAY}"),
    "notify:*": re.compile("notify:[^/]*(/held)?"),
    "*/out": re.compile(".*/out"),
}
UPSTREAM = re.compile(f"(?!({'|'.join(each.pattern for each in DOWNSTREAM.values())})$).*")
# Lanes that are cut at the same instant as the one that feeds them. Otherwise a schedule's run could be in
# neither its timer nor its own lane, or in both.
PAIRS = {"/runs": re.compile("notify:[^/]*/schedule:[^/]*"), "/held": re.compile("notify:[^/]*")}


async def copy_lanes(servers: Servers, copier: Copier, began_at: int) -> None:
    await _cut_lanes(servers, copier, "*", UPSTREAM)
    for names, wanted in DOWNSTREAM.items():
        await _cut_lanes(servers, copier, names, wanted)
    await _copy_ended_jobs(servers, copier, began_at)
    await _copy_dedupe_keys(servers, copier)


async def _cut_lanes(servers: Servers, copier: Copier, names: str, wanted: re.Pattern[str]) -> None:
    # A lane may have only a queue at first, and only its hash once that queue is worked off.
    for kind in (Key.QUEUE, Key.LANE):
        async for server, keys in servers.scan(pattern(kind, names)):
            lanes = [
                slot_of(key).key(Key.LANE, _feeder(id_of(key)))
                for key in keys
                if wanted.fullmatch(id_of(key))
            ]
            async for lane, reading in copier.read(server, READ_LANE, lanes, _with_fed):
                await copier.keep(server, lane, reading)
                for fed in _with_fed(lane)["lanes"][1:]:
                    copier.ledger.note(slot_of(lane).key(Key.LANE, fed), reading["at"])


def _feeder(lane: str) -> str:
    """The first of its pair, or else itself."""
    feeder, slash, name = lane.rpartition("/")
    return feeder if (names := PAIRS.get(slash + name)) and names.fullmatch(feeder) else lane


def _with_fed(key: str) -> Json:
    lane = id_of(key)
    return {"lanes": [lane, *(lane + ending for ending, names in PAIRS.items() if names.fullmatch(lane))]}


async def _copy_ended_jobs(servers: Servers, copier: Copier, began_at: int) -> None:
    """A job that was in no queue at its lane's cut had either ended by then, or came later."""
    async for server, keys in servers.scan(pattern(Key.JOB)):
        async for job, reading in copier.read(server, READ_JOB, keys, _id):
            if not reading["pages"]:
                continue
            cut_at = copier.ledger.read_at(reading["lane"]) or began_at
            # One retried since the cut was a dead letter then. Leaving it out would lose its journal.
            if reading["retried"] or ("ended_at" in reading and reading["ended_at"] <= cut_at):
                await copier.keep(server, job, reading)


async def _copy_dedupe_keys(servers: Servers, copier: Copier) -> None:
    """The key of a job that is left out would make the restored store drop its redelivery."""
    async for server, keys in servers.scan(pattern(Key.SEEN)):
        async for seen, reading in copier.read(server, READ_SEEN, keys, _id):
            if "job" not in reading or copier.ledger.read_at(reading["job"]):
                await copier.keep(server, seen, reading)


def _id(key: str) -> Json:
    return {"id": id_of(key)}
