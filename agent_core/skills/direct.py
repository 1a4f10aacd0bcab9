"""A skill called by a client and not by the model. One that acts or asks runs in a lane of its own."""

import secrets
from contextlib import suppress
from typing import cast

from agent_core.approvals.asking import Asker
from agent_core.errors import LanewayError
from agent_core.identity.principals import Principal
from agent_core.lanes.feed import Feeds
from agent_core.lanes.jobs import NewJob, Outcome, last_frame_for
from agent_core.lanes.lease import Lease
from agent_core.lanes.worker import Worker
from agent_core.skills.journalled import JournalledCall, journalled_output
from agent_core.skills.toolbox import Call, NeedsJournal, Output, Toolbox, failure
from agent_core.store.keys import address
from agent_core.text import Json

KIND = "skill_call"
ASKING = "approval_request"


class SkillCallHandler:
    def __init__(self, toolbox: Toolbox, asker: Asker) -> None:
        self._toolbox = toolbox
        self._asker = asker

    async def run(self, lease: Lease, owner: Principal) -> Outcome:
        name, arguments, call_id = (lease.job.payload[field] for field in ("name", "arguments", "call_id"))
        if (output := journalled_output(lease, "0")) is None:
            journal = JournalledCall(lease, "0", self._asker)
            output = await journal.make(
                self._toolbox, Call(owner, owner.name, name, arguments, None, call_id)
            )
            await journal.record(output)
        return Outcome({"type": "done", "full_response": output["text"], "output": output})

    def cut_short(self, lease: Lease, reason: LanewayError) -> Outcome:
        return Outcome(last_frame_for(reason))


class DirectCalls:
    def __init__(self, toolbox: Toolbox, worker: Worker, feeds: Feeds, wait_secs: float) -> None:
        self._toolbox = toolbox
        self._worker = worker
        self._feeds = feeds
        self._wait_secs = wait_secs

    async def call(self, principal: Principal, name: str, arguments: str) -> Output:
        call_id = secrets.token_hex(12)
        # The policy comes before the store, so that the hourly limit also bounds these lanes.
        with suppress(NeedsJournal):
            return await self._toolbox.call(Call(principal, principal.name, name, arguments, None, call_id))

        payload = {"name": name, "arguments": arguments, "call_id": call_id, "by_program": True}
        job = NewJob(address("call", principal.name, call_id), KIND, principal, payload)
        submission = await self._worker.submit(job)
        result = await self._feeds.result(submission, self._wait_secs, or_at=ASKING)
        if result is None or result["type"] == ASKING:
            return unfinished(submission.receipt.job_id, result)
        return cast(Output, result.get("output")) or failure(result.get("message", "The call was stopped."))


def unfinished(turn_id: str, request: Json | None) -> Output:
    """For a caller that can neither answer a request for approval nor wait for ever."""
    state = "It is still going."
    if request:
        state = (
            f"{request['tool']} needs an owner's approval, which has been asked for as request "
            f"{request['request_id']}. Once that is given it runs by itself, so do not call again."
        )
    return failure(f"{state} GET /v1/turns/{turn_id} will have the result.")
