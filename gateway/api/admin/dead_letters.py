"""Failed turns and deliveries."""

import asyncio

from pydantic import Field

from agent_core.conversations.listing import EXCERPT_CHARS
from agent_core.conversations.turns import scrubbed, text_of
from agent_core.conversations.verdicts import verdict_on_failure
from agent_core.lanes.dead_letters import row_of
from agent_core.lanes.jobs import Job
from agent_core.safety.redaction import Redactor
from agent_core.text import Json
from gateway.api.admin.call import Call
from gateway.api.admin.conversations import TurnVerdict
from gateway.api.admin.routing import AdminRoutes
from gateway.api.admin.shapes import Asked, Done, Shape

routes = AdminRoutes()
UNKNOWN = {404: "No dead letter has that id."}


class DeadLetter(Shape):
    id: str
    kind: str
    principal: str
    lane: str
    failed_at: str
    code: str
    cause: str = Field(description="In full, as the provider or the platform gave it.")
    text: str = Field(description="The beginning of the message or the reply.")
    verdict: TurnVerdict


class DeadLetterList(Shape):
    dead_letters: list[DeadLetter] = Field(description="The newest come first.")
    more: bool


class DeadLettersQuery(Asked):
    limit: int = Field(50, ge=1, le=1000)


@routes.get("/dead-letters")
async def list_dead_letters(call: Call, query: DeadLettersQuery) -> DeadLetterList:
    """List failed turns and deliveries, each with its cause and the next step."""
    jobs, redact = await call.services.dead_letters.newest(query.limit + 1), call.services.redact
    # Scrubbing a thousand messages takes a while.
    rows = await asyncio.to_thread(lambda: [_row(job, redact) for job in jobs[: query.limit]])
    return DeadLetterList.model_validate({"dead_letters": rows, "more": len(jobs) > query.limit})


@routes.post("/dead-letters/{job_id}/retry", UNKNOWN)
async def retry_dead_letter(call: Call, job_id: str) -> Done:
    """Queue a dead letter again, with its journal."""
    await call.services.dead_letters.retry(job_id)
    return Done()


@routes.delete("/dead-letters/{job_id}", UNKNOWN)
async def drop_dead_letter(call: Call, job_id: str) -> Done:
    """Take a dead letter off the list."""
    await call.services.dead_letters.drop(job_id)
    return Done()


def _row(job: Job, redact: Redactor) -> Json:
    verdict = scrubbed(verdict_on_failure(job), redact)
    return row_of(job) | {"text": text_of(job, redact, EXCERPT_CHARS), "verdict": verdict}
