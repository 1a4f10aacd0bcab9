"""The external skill of a fault run. Its effect is a line sent to the run's bank."""

import asyncio
import json
import os
from contextlib import closing

from agent_core import SkillContext, skill


@skill(effect="external")
async def charge(text: str, call: int, context: SkillContext) -> str:
    """Charge for a message."""
    reader, writer = await asyncio.open_connection("127.0.0.1", int(os.environ["FAULTS_BANK_PORT"]))
    with closing(writer):
        line = {"node": os.environ["FAULTS_NODE"], "text": text, "call": call, "principal": context.principal}
        writer.write(json.dumps(line).encode() + b"\n")
        return (await reader.readline()).decode().strip()
