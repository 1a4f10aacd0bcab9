"""The plugin that test deployments load. Its effects are lines in the home's file `ledger`."""

import asyncio
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from agent_core import SkillContext, SkillError, skill

HOME = Path(os.environ["LANEWAY_HOME"])
meeting = threading.Barrier(2)


def note(line):
    with (HOME / "ledger").open("a") as ledger:
        ledger.write(line + "\n")


async def wait_for(signal):
    while signal and not (HOME / signal).exists():  # noqa: ASYNC110 - another process makes the file
        await asyncio.sleep(0.02)


@skill(effect="external")
async def send_invoice(customer: str, cents: int = 100, after: str = "") -> str:
    """Send an invoice to a customer."""
    note(f"invoice {customer}")
    await wait_for(after)
    return f"Invoiced {customer} {cents}."


@skill(effect="read")
async def look_up(what: str, context: SkillContext, after: str = "") -> dict:
    """Look something up."""
    note(f"look_up {what} {context.call_id}")
    await wait_for(after)
    return {"found": what}


@skill(effect="read")
def meet(context: SkillContext) -> dict:
    """Returns only once a second call is running too."""
    meeting.wait(10)
    return {"principal": context.principal, "conversation": context.conversation}


@skill(effect="read")
def produce(schema: str, times: int = 1) -> str:
    """Return text, with \\u escapes turned into what they stand for."""
    return schema.encode().decode("unicode_escape") * times


@skill(effect="read")
async def misbehave(how: str, after: str = "") -> str:
    """Fail in the named way."""
    note(f"misbehave {how}")
    await wait_for(after)
    if how == "die":
        os._exit(1)
    if how == "exit":
        sys.exit(3)
    if how == "cancel":
        raise asyncio.CancelledError
    if how == "explain":
        raise SkillError("The customer is unknown.")
    if how == "group":
        async with asyncio.TaskGroup() as group:
            group.create_task(misbehave("raising"))
    while how == "resist":
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(3600)
    raise ValueError(f"broke on {how}")


@skill(effect="read")
def hang_in_a_thread() -> str:
    """Never return."""
    time.sleep(3600)
    return "late"
