"""The external skills of a fault run. The effect of each is a line sent to the run's bank."""

import asyncio
import json
import os
from contextlib import closing

from agent_core import SkillContext, skill


async def _tell_the_bank(**fields):
    reader, writer = await asyncio.open_connection("127.0.0.1", int(os.environ["FAULTS_BANK_PORT"]))
    with closing(writer):
        line = {"node": os.environ["FAULTS_NODE"], **fields}
        writer.write(json.dumps(line).encode() + b"\n")
        return (await reader.readline()).decode().strip()


@skill(effect="external")
async def charge(text: str, call: int, context: SkillContext) -> str:
    """Charge for a message."""
    return await _tell_the_bank(text=text, call=call, principal=context.principal)


@skill(effect="external")
async def stamp(run: str, step: str) -> str:
    """Leave a mark of a workflow's step."""
    return await _tell_the_bank(run=run, step=step)
