"""A skill called by a client and not by the model. An external one runs in a lane of its own."""

import secrets
from typing import cast

from agent_core.errors import LanewayError
from agent_core.identity.principals import Principal
from agent_core.lanes.feed import Feeds
from agent_core.lanes.jobs import NewJob, Outcome, last_frame_for
from agent_core.lanes.lease import Lease
from agent_core.lanes.worker import Worker
from agent_core.skills.journalled import call_once
from agent_core.skills.protocol import SkillContext
from agent_core.skills.toolbox import Output, Toolbox, failure
from agent_core.store.keys import address

KIND = "skill_call"


class SkillCallHandler:
    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox

    async def run(self, lease: Lease, owner: Principal) -> Outcome:
        name, arguments, call_id = (lease.job.payload[field] for field in ("name", "arguments", "call_id"))
        context = SkillContext(principal=owner.name, conversation=None, call_id=call_id, role=owner.role)
        output = await call_once(
            self._toolbox, lease, owner, place="0", name=name, arguments=arguments, context=context
        )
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
        context = SkillContext(
            principal=principal.name, conversation=None, call_id=call_id, role=principal.role
        )
        skill = self._toolbox.find(principal, name)
        if skill is None or skill.effect != "external":
            return await self._toolbox.call(principal, name, arguments, context)
        # Before it is stored, so that the hourly limit also bounds these lanes.
        if refusal := await self._toolbox.vet(principal, name, arguments, context):
            return refusal

        payload = {"name": name, "arguments": arguments, "call_id": call_id}
        job = NewJob(address("call", principal.name, call_id), KIND, principal, payload)
        submission = await self._worker.submit(job)
        result = await self._feeds.result(submission, self._wait_secs)
        if result is None:
            return failure(
                f"The call is still going. GET /v1/turns/{submission.receipt.job_id} will have its result."
            )
        return cast(Output, result.get("output")) or failure(result.get("message", "The call was stopped."))
