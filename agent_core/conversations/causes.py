"""A failure's cause without the JSON that providers wrap their words in."""

import json
import re
from contextlib import suppress

from agent_core.lanes.jobs import Job
from agent_core.text import shorten, well_formed

MAX_CAUSE_CHARS = 600
# Not parsed whole, since a long answer is stored with its middle cut out.
MESSAGE = re.compile(r'"(?:message|detail|error|description)"\s*:\s*("(?:[^"\\]|\\.)*")')
BODY = re.compile(r"[\[{]\s*[\"{]|<(?:!doctype|html)", re.IGNORECASE)


def readable_cause(job: Job) -> str | None:
    """What the provider said, beyond the sentence that the sender got."""
    parts = dict.fromkeys(map(_without_json, job.cause.split(" | "))) if job.cause else {}
    return shorten("; ".join(parts), MAX_CAUSE_CHARS) or None


def _without_json(cause: str) -> str:
    if not (body := BODY.search(cause)):
        return cause
    if message := MESSAGE.search(cause, body.start()):
        with suppress(ValueError):
            return cause[: body.start()] + well_formed(json.loads(message[1], strict=False))
    return cause[: body.start()].rstrip(": ")
