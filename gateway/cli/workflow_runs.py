"""A workflow's run in a terminal."""

import asyncio
from contextlib import suppress

import typer

from agent_core.errors import StoreUnavailable
from agent_core.lanes.feed import Feeds
from agent_core.lanes.lanes import Receipt
from agent_core.models.spent import dollars
from agent_core.services import Services
from agent_core.store.hints import Hints
from agent_core.tasks import Tasks
from agent_core.templates.untrusted import as_text
from agent_core.text import Json, shorten, well_formed
from gateway.cli.replay import printable

MAX_SHOWN_CHARS = 400


def note(text: str) -> None:
    typer.echo(printable(text), err=True)


async def owner_of(services: Services, run_id: str, otherwise: str) -> str:
    """Its job knows, for as long as that is kept."""
    job = await services.lanes.find(run_id)
    return job.owner if job else well_formed(otherwise)


async def follow(services: Services, receipt: Receipt) -> None:
    """Until the run has ended. Cancelling this cancels the run."""
    hints, loops = Hints(services.store), Tasks()
    loops.keep_running(hints.run)
    feeds = Feeds(services.shards, services.lanes, hints)
    try:
        async with feeds.open(receipt.lane) as feed:
            # The run began before the subscription.
            feed.behind = True
            async for frames in feeds.follow(feed, receipt):
                for asked in (frame for frame in frames if frame["type"] == "approval_request"):
                    note(f"{asked['tool']} waits for an owner.\n{asked['arguments_summary']}")
                    note(f"To let it run: laneway approvals approve {asked['request_id']}")
    except asyncio.CancelledError:
        with suppress(StoreUnavailable):
            await services.lanes.stop(receipt.lane, receipt.job_id)
        raise
    finally:
        await loops.cancel()


def output_of(run: Json) -> str:
    return printable(as_text(run["output"]))


def described(run: Json) -> str:
    lines = [
        f"Run {run['id']} of {run['workflow']} (version {run['version']}): {run['status']}",
        f"Started by {run['trigger']} at {run['started_at']}, for {run['acts_as']}; {_used(run)}",
        *_values(run, ("input", "output", "error"), ""),
    ]
    for number, step in enumerate(run["steps"], 1):
        branch = f" on {step['branch']}" if step["branch"] else ""
        tries = f", {step['attempts']} attempts" if step["attempts"] > 1 else ""
        lines += [
            "",
            f"{number}. {step['step']} ({step['kind']}): {step['status']}{branch}{tries}; {_used(step)}",
        ]
        lines += _values(step, ("input", "result", "error"), "   ")
    return printable("\n".join(lines))


def _used(part: Json) -> str:
    took = "" if part["duration_ms"] is None else f"{part['duration_ms'] / 1000:g} s, "
    return f"{took}cost {'unknown' if part['cost_usd'] is None else dollars(part['cost_usd'])}"


def _values(part: Json, names: tuple[str, ...], indent: str) -> list[str]:
    texts = {name: " ".join(as_text(part[name]).split()) for name in names if part[name]}
    return [f"{indent}{name}: {shorten(text, MAX_SHOWN_CHARS)}" for name, text in texts.items()]
