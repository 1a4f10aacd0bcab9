"""Where a lane or a job lives, and how a lane script is run there."""

import re
import secrets
import zlib
from collections.abc import Coroutine
from typing import Any

from agent_core.lanes.settings import LaneSettings
from agent_core.store.keys import Slot, shard_slot
from agent_core.store.scripts import Script
from agent_core.store.store import Store

MAX_STORED_FRAMES = 512
JOB_ID = re.compile(r"[0-9a-f]{12,26}")


def beside(lane: str, name: str) -> str:
    """A lane in the same shard as `lane`, so that one script can write to both."""
    return f"{_root(lane)}/{name}"


def _root(lane: str) -> str:
    return lane.partition("/")[0]


class Shards:
    def __init__(self, store: Store, count: int, settings: LaneSettings) -> None:
        self.store = store
        self.slots = [shard_slot(shard, count) for shard in range(count)]
        self.adopt(settings)

    def adopt(self, settings: LaneSettings) -> None:
        """The caps and the time limit are live, so whoever needs one reads it from `settings` here."""
        self.settings = settings
        self._limits: dict[str, Any] = {
            "lease_ms": round(settings.lease_secs * 1000),
            "retention_secs": settings.retention_secs,
            "dead_letter_secs": settings.dead_letter_retention_secs,
            "max_queued": settings.max_queued,
            "max_frames": MAX_STORED_FRAMES,
        }

    def of_lane(self, lane: str) -> Slot:
        return self.slots[self._number(lane)]

    def of_job(self, job_id: str) -> Slot | None:
        """None for text that cannot be a job's id, or the shorter one of a request that a job made."""
        if JOB_ID.fullmatch(job_id) and (number := int(job_id[:2], 16)) < len(self.slots):
            return self.slots[number]
        return None

    def new_job_id(self, lane: str) -> str:
        return f"{self._number(lane):02x}{secrets.token_hex(12)}"

    def run(self, script: Script, slot: Slot, **args: Any) -> Coroutine[Any, Any, Any]:
        return self.store.run(script, slot, **self._limits, **args)

    def _number(self, lane: str) -> int:
        return zlib.crc32(_root(lane).encode()) % len(self.slots)
