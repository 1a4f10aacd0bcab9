"""/approve and /deny. They pass the queue, since the turn at its head is waiting for them."""

import re

from agent_core.approvals import wording
from agent_core.approvals.requests import Approvals, Decision, NotPending, Request, require_owner
from agent_core.errors import Forbidden
from agent_core.lanes.jobs import NewJob
from agent_core.store.keys import address
from agent_core.turn.accounts import Answer
from agent_core.turn.commands import Command
from agent_core.turn.replying import is_in_group

NOT_YET = "Nothing is answered yet. Name the request by its id."
MAX_LISTED = 5
USAGE = "Send /approve ID, /approve ID always, or /deny ID. The ID can be left out while just one waits here."
YES_OR_NO = re.compile(r"\W*(y|yes|yeah|ok|okay|sure|go ahead|approved?|n|no|deny|denied)\W*", re.IGNORECASE)
NOT_BY_WORDS = "A call is waiting for an owner, who answers with /approve or /deny. /stop gives the turn up."


def sounds_like_an_answer(job: NewJob) -> bool:
    """In a chat, where it would otherwise wait in silence behind the turn that it was meant for."""
    text = job.payload["text"]
    return bool(job.merging and not job.merging.has_files and len(text) < 20 and YES_OR_NO.fullmatch(text))


async def answer_request(approvals: Approvals, command: Command, job: NewJob) -> tuple[Answer, bool]:
    """What to say, and whether a request was answered."""
    if job.payload.get("by_program") or "hook" in job.payload:
        return Answer("Approvals come from people: in a chat, or with `laneway approvals`."), False
    words = job.payload["text"].lower().split()[1:]
    decision = Decision.DENY if command is Command.DENY else Decision.APPROVE
    if decision is Decision.APPROVE and Decision.ALWAYS in words:
        words.remove(decision := Decision.ALWAYS)
    once, once_secs = (address(job.lane, job.dedupe.key), job.dedupe.secs) if job.dedupe else (None, 0)
    try:
        require_owner(job.owner)
        if len(words) > 1:
            return Answer(USAGE), False
        if words:
            request = await approvals.answer(words[0], decision, job.owner, once)
        else:
            request = await approvals.answer_sole(
                job.lane, decision, job.owner, once, once_secs, job.payload.get("sent_at")
            )
    except Forbidden as error:
        return Answer(error.message), False
    except NotPending as error:
        return Answer(error.message) if words else _choose_among(await _within_reach(approvals, job)), False
    return Answer(wording.confirmation(request, decision)), True


async def _within_reach(approvals: Approvals, job: NewJob) -> list[Request]:
    """A group is not shown what other conversations ask."""
    here = await approvals.pending_in(job.lane)
    return here if here or is_in_group(job.payload) else await approvals.put_to(job.owner)


def _choose_among(requests: list[Request]) -> Answer:
    if not requests:
        return Answer("No approval is pending.")
    questions = [NOT_YET, *map(wording.question, requests[:MAX_LISTED])]
    if len(requests) > MAX_LISTED:
        questions.append(f"{len(requests) - MAX_LISTED} more are waiting.")
    return Answer("\n\n".join(questions), wording.buttons(requests[0]) if len(requests) == 1 else ())
