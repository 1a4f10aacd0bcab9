"""Runs a skill's or a hook's own code so that nothing it raises, cancels or ignores reaches its caller."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

import structlog
from pydantic_core import to_json

from agent_core.errors import StoreFull, StoreUnavailable
from agent_core.skills.protocol import Attachment, Returned, SkillBroken, SkillError

log = structlog.get_logger()


class TimedOut(SkillBroken):
    pass


@contextmanager
def faults_as_skill_errors(name: str) -> Iterator[None]:
    """An outage passes through: a built-in skill is run again when Redis is back."""
    try:
        yield
    except StoreFull as error:
        raise SkillError(error.message) from error
    except (SkillError, StoreUnavailable, asyncio.CancelledError, GeneratorExit):
        raise
    except BaseException as error:
        log.warning("skill_crashed", skill=name, exc_info=error)
        raise SkillBroken(f"{name} failed: {type(error).__name__}: {error}").doubting() from error


async def run_apart(
    name: str, run: Callable[[], Awaitable[object]], timeout_secs: float, *, external: bool = False
) -> Returned:
    task = asyncio.create_task(_run(name, run))
    # An abandoned call may still fail, with nobody left to tell.
    task.add_done_callback(lambda _: task.cancelled() or task.exception())
    try:
        await asyncio.wait([task], timeout=timeout_secs)
    finally:
        task.cancel()
    if task.done() and not task.cancelled():
        return task.result()
    what = "failed: CancelledError" if task.done() else f"timed out after {timeout_secs:g} seconds"
    kind = SkillBroken if task.done() else TimedOut
    raise kind(f"{name} {what}.{' Its outcome is unknown.' if external else ''}").doubting()


async def _run(name: str, run: Callable[[], Awaitable[object]]) -> Returned:
    with faults_as_skill_errors(name):
        return _as_returned(await run())


def _as_returned(value: object) -> Returned:
    if isinstance(value, Returned):
        return value
    if value is None or isinstance(value, str):
        return Returned(value or "Done.")
    parts = value if isinstance(value, list | tuple) else [value]
    if attachments := tuple(part for part in parts if isinstance(part, Attachment)):
        texts = (_as_returned(part).text for part in parts if not isinstance(part, Attachment))
        return Returned("\n".join(texts), attachments=attachments)
    text = to_json(value, fallback=str, bytes_mode="base64", inf_nan_mode="null").decode()
    return Returned(text, is_json=True)
