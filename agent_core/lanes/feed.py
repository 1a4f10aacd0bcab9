"""A lane's frames for a listener on any replica: stored ones once and in order, live text between them."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

import orjson

from agent_core.errors import StoreUnavailable
from agent_core.lanes.jobs import STATUS_OF_LAST_FRAME
from agent_core.lanes.lanes import Lanes, Receipt
from agent_core.lanes.shards import Shards
from agent_core.lanes.worker import Submission
from agent_core.store.hints import Hints
from agent_core.store.keys import Channel
from agent_core.store.scripts import Script
from agent_core.tasks import wait_for_event
from agent_core.text import Json

REPLAY = Script(__package__, "replay", "frames")
REPLAY_PAGE = 64
MAX_UNREAD_HINTS = 256
SUBSCRIBE_SECS = 1
HINT_LAG_SECS = 0.2
BUSY_POLL_SECS = 1
IDLE_POLL_SECS = 30
GAP = {
    "type": "error",
    "code": "REPLAY_GAP",
    "message": "Some frames are no longer stored. GET /v1/turns/{id} gives a turn's result.",
}


class Feed:
    """Gives the frames past `position`. Hints make it prompt; the stored frames make it complete."""

    def __init__(self, shards: Shards, lane: str) -> None:
        self.position = 0
        self.behind = False
        self._shards = shards
        self._lane = lane
        self._last_write = ""
        self._unread: deque[str] = deque(maxlen=MAX_UNREAD_HINTS)
        self._stirred = asyncio.Event()

    def on_hint(self, message: str | None) -> None:
        if message is None:
            self.behind = True
        else:
            self._unread.append(message)
        self._stirred.set()

    async def subscribed(self) -> None:
        await wait_for_event(self._stirred, SUBSCRIBE_SECS)
        self.behind = False

    async def read(self, poll_secs: float) -> list[Json]:
        """The next frames, or none after a quiet `poll_secs`."""
        self._stirred.clear()
        if not self._unread and not self.behind and not await wait_for_event(self._stirred, poll_secs):
            return await self._from_store(polling=True)
        return self._from_hints() or (await self._from_store(polling=False) if self.behind else [])

    def _from_hints(self) -> list[Json]:
        frames = []
        while self._unread:
            frame = orjson.loads(self._unread[0])
            follows = frame["seq"] - 1 if "seq" in frame else frame.pop("after")
            # A hint goes out before Redis's replicas have its frame, and a failover reuses the number.
            unconfirmed = "seq" in frame and follows == self.position and self._shards.store.wait_for_replicas
            if follows > self.position or unconfirmed:
                self.behind = True
                break
            self._unread.popleft()
            write = frame.pop("write", None)
            if follows == self.position and write != self._last_write:
                self.position = frame.get("seq", follows)
                self._last_write = write or self._last_write
                frames.append(frame)
        return frames

    async def _from_store(self, *, polling: bool) -> list[Json]:
        self.behind = False
        slot = self._shards.of_lane(self._lane)
        overtaken = len(self._unread)
        try:
            newest, page = await self._shards.run(
                REPLAY, slot, replicated=True, lane=self._lane, after=self.position, limit=REPLAY_PAGE
            )
        except StoreUnavailable:
            await asyncio.sleep(BUSY_POLL_SECS)
            self.behind = True
            return []
        # A poll can overtake hints that are on their way, and only those carry the text.
        if polling and page and await wait_for_event(self._stirred, HINT_LAG_SECS):
            return []
        frames: list[Json] = [orjson.loads(frame) for frame in reversed(page)]
        resumes_after = frames[0]["seq"] - 1 if frames else newest
        gap = [GAP] if resumes_after != self.position else []
        self.position = resumes_after + len(frames)
        self.behind |= self.position < newest
        # Hints from before the read add only text, and one from a store since wiped would never be reached.
        for _ in range(overtaken):
            if orjson.loads(self._unread[0]).get("after") == self.position:
                break
            self._unread.popleft()
        return gap + frames


class Feeds:
    def __init__(self, shards: Shards, lanes: Lanes, hints: Hints) -> None:
        self._shards = shards
        self._lanes = lanes
        self._hints = hints

    @asynccontextmanager
    async def open(self, lane: str) -> AsyncIterator[Feed]:
        """Subscribes first, so that whatever the caller then reads or sends is followed without a gap."""
        feed = Feed(self._shards, lane)
        with self._hints.listen(Channel.FRAMES, feed.on_hint, lane):
            await feed.subscribed()
            yield feed

    async def follow(self, feed: Feed, receipt: Receipt) -> AsyncIterator[list[Json]]:
        """One job's frames up to its last, in batches. A batch is empty when nothing has happened."""
        feed.position = receipt.position
        result = receipt.result
        if receipt.joined and result:
            yield [{"turn_id": receipt.job_id, **result}]
            return
        frames_lost = False
        while True:
            frames = await feed.read(BUSY_POLL_SECS)
            frames_lost |= GAP in frames
            own = [frame for frame in frames if frame.get("turn_id") == receipt.job_id]
            yield own
            if any(frame["type"] in STATUS_OF_LAST_FRAME for frame in own):
                return
            if frames_lost and not feed.behind:
                with suppress(StoreUnavailable):
                    if (job := await self._lanes.find(receipt.job_id)) and job.result:
                        yield [{"turn_id": job.id, **job.result}]
                        return

    async def result(
        self,
        submission: Submission,
        secs: float,
        or_at: str = "",
        watch: Callable[[Json], Awaitable[None]] | None = None,
    ) -> Json | None:
        """The job's last frame, or its first of the type `or_at`. None if neither comes within `secs`.

        `watch` is shown the frames before it.
        """
        receipt = submission.receipt
        if receipt.result:
            return receipt.result
        with suppress(TimeoutError):
            async with asyncio.timeout(secs):
                # A job that runs here needs no subscription.
                if not watch and (run := submission.local_run):
                    await asyncio.wait([run])
                    if not run.cancelled() and not run.exception() and (result := run.result()):
                        return result
                async with self.open(receipt.lane) as feed:
                    feed.behind = True
                    async for frames in self.follow(feed, receipt):
                        for frame in frames:
                            if frame["type"] in (*STATUS_OF_LAST_FRAME, or_at):
                                return frame
                            if watch:
                                await watch(frame)
        return None
