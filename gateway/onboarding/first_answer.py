"""One real turn on the saved settings, run in this process."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from agent_core.config.dotted import is_within
from agent_core.errors import LanewayError
from agent_core.identity.principals import FIRST_OWNER
from agent_core.live.stored import StoredSettings
from agent_core.local_model.program import find_llama_server
from agent_core.local_model.provider import NAME, serving
from agent_core.local_model.source import find_model
from agent_core.runtime import open_runtime
from agent_core.services import Services
from agent_core.text import Json
from agent_core.turn.inbound import Inbound
from gateway.live.fitting import fit_what_can
from gateway.settings import Settings

QUESTION = "Hello! Say in one or two sentences what you can do for me."
SPARE_SECS = 10


def fetch_local_model(given: str | None) -> tuple[Path, Path]:
    """The server and the model. Blocks while they download."""
    model = find_model(given or "")
    return find_llama_server(), model


@asynccontextmanager
async def local_provider(written: Json, files: tuple[Path, Path] | None) -> AsyncIterator[Json]:
    """With `files`, runs the model, and gives the values of its provider."""
    if files is None:
        yield {}
        return
    async with serving(written, *files, Settings.of(written).providers[NAME].window_tokens) as completed:
        yield {key: completed[key] for key in ("providers", "agent", "lanes")}


def for_one_turn(written: Json) -> Json:
    """Nothing is downloaded or started for it, and nothing makes it wait for an approval."""
    changes = {
        "memory": {"auto_recall": False, "auto_save": False},
        "autonomy": {"level": "readonly", "always_ask": []},
    }
    return (
        written | {table: written.get(table, {}) | values for table, values in changes.items()} | {"mcp": {}}
    )


async def in_force(written: Json, home: Path, services: Services) -> Settings:
    """With the stored secrets, and the live values that `for_one_turn` does not overrule."""
    stored = await services.vault.values()
    live = (await StoredSettings(services.store, services.secret_key).read()).values
    kept = {key: value for key, value in live.items() if not is_within(key, "autonomy")}
    return fit_what_can(Settings.of(written, stored), kept, stored, home).settings


async def first_answer(settings: Settings, home: Path, services: Services) -> Json:
    """The turn's last frame. It is an ordinary turn, but no other waiting work is taken up here."""
    owner = await services.tokens.existing_principal(FIRST_OWNER)
    async with open_runtime(settings, home, services) as runtime:
        runtime.worker.run_own_jobs()
        message = Inbound(QUESTION, f"onboard-{secrets.token_hex(4)}")
        lane = message.lane_for(owner.name)
        last: Json = {}
        async with runtime.feeds.open(lane) as feed:
            receipt = (await runtime.chat.send(owner, message, dedupe_secs=0)).receipt
            try:
                async with asyncio.timeout(settings.lanes.turn_timeout_secs + SPARE_SECS):
                    async for frames in runtime.feeds.follow(feed, receipt):
                        last = frames[-1] if frames else last
            except TimeoutError:
                last = {"type": "error", "message": "No answer came in time."}
            finally:
                if last.get("type") != "done":
                    await _withdraw(services, lane, receipt.job_id)
    if last["type"] != "done":
        raise LanewayError(last.get("message", "The turn was stopped."))
    return last


async def _withdraw(services: Services, lane: str, turn_id: str) -> None:
    """So that the first replica does not start with a stale turn or a dead letter."""
    with suppress(LanewayError):
        await services.lanes.stop(lane, turn_id)
    with suppress(LanewayError):
        await services.dead_letters.drop(turn_id)
