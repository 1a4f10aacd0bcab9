"""What can silence a channel whose listener is well, noted for `laneway channels status`."""

import time
from contextlib import suppress

import structlog

from agent_core.errors import StoreUnavailable
from agent_core.lanes.posts import Posts
from agent_core.store.keys import address
from agent_core.text import Json

# Anyone can send a bad signature, and must not be able to fill the log or keep Redis busy.
QUIET_SECS = 10
log = structlog.get_logger()


def post_of(channel: str) -> str:
    return address("listener", channel)


class Troubles:
    def __init__(self, posts: Posts, channel: str) -> None:
        self._posts = posts
        self._channel = channel
        self._quiet_until: dict[str, float] = {}

    async def send_failed(self, cause: str) -> None:
        await self._note("send", cause=cause)

    async def signature_refused(self) -> None:
        if await self._note("signature"):
            fix = "If the platform sent it, the secret in the config is wrong, or this machine's clock is."
            log.warning("signature_refused", channel=self._channel, fix=fix)

    async def describe(self) -> Json:
        post = post_of(self._channel)
        send, signature = [await self._posts.last_note(post, topic) for topic in ("send", "signature")]
        return {
            "bad_signature_secs_ago": _age(signature),
            "send_failed_secs_ago": _age(send),
            "send_error": send and send["cause"],
        }

    async def _note(self, topic: str, **details: str) -> bool:
        """False if it is too soon after the last one."""
        if time.monotonic() < self._quiet_until.get(topic, 0):
            return False
        self._quiet_until[topic] = time.monotonic() + QUIET_SECS
        with suppress(StoreUnavailable):
            await self._posts.leave_note(post_of(self._channel), topic, {"at": time.time(), **details})
        return True


def _age(note: Json | None) -> int | None:
    return max(0, round(time.time() - note["at"])) if note else None
