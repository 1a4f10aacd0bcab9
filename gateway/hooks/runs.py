"""An event for a workflow is a job that starts the run, or else is a dead letter that can be retried."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import replace

from agent_core.automation.mandate import Mandate
from agent_core.automation.workflows.service import Trigger, Workflows
from agent_core.automation.workflows.typed_input import without_nulls
from agent_core.errors import InvalidInput, LanewayError, NotFound, TryLater
from agent_core.identity.principals import Principal
from agent_core.lanes.jobs import Job, Outcome, Postponed, last_frame_for
from agent_core.lanes.lease import Lease
from agent_core.store.store import outlast_outage
from agent_core.text import Json
from agent_core.turn.commands import done_frame
from agent_core.turn.replying import final_reply
from gateway.hooks.events import Event, event_in
from gateway.hooks.settings import HookSettings

KIND = "workflow_event"
LOOK_FOR_ROOM_SECS = 5


def payload_for(event: Event) -> Json:
    """The whole event, so that a retry gains by an `input` that has been mended since."""
    return {"event": event.kind, "body": event.text}


class WorkflowEvents:
    def __init__(self, hooks: Mapping[str, HookSettings], workflows: Workflows) -> None:
        self._hooks = hooks
        self._workflows = workflows

    async def run(self, lease: Lease, owner: Principal) -> Outcome:
        name = lease.job.payload["hook"]
        if not ((hook := self._hooks.get(name)) and hook.workflow):
            raise NotFound(f"The hook {name} no longer names a workflow.", code="unknown_workflow")
        try:
            run_id = await outlast_outage(lambda: self._start(hook, lease.job, owner))
        except TryLater:
            raise Postponed(LOOK_FOR_ROOM_SECS) from None
        return Outcome(done_frame(f"Started {hook.workflow} as run {run_id}."))

    def cut_short(self, lease: Lease, reason: LanewayError) -> Outcome:
        result = last_frame_for(reason)
        return Outcome(result, then=final_reply(lease, result))

    async def _start(self, hook: HookSettings, job: Job, owner: Principal) -> str:
        acting = replace(owner, only=hook.rights)
        workflow = await self._workflows.find(acting, str(hook.workflow))
        receipt = await self._workflows.start(
            acting,
            workflow.name,
            await asyncio.to_thread(_input_of, hook, job.payload, workflow.input),
            trigger=Trigger.HOOK,
            # Without the hook's list: that is read at each step, so a retry gains by a longer one.
            mandate=Mandate.of(owner, job),
            key=job.id,
            redelivered=True,
        )
        return receipt.job_id


def _input_of(hook: HookSettings, stored: Json, schema: Json) -> object:
    # A gateway with no hooks never loads Jinja.
    from agent_core.templates.filling import attempt

    event = event_in(stored["event"], stored["body"])
    if hook.input is None:
        return event.payload
    filled = json.loads(attempt(hook.input, event.variables, "value"))
    if "error" in filled:
        cause = filled["error"].rstrip(".")
        raise InvalidInput(f"The hook's `input` failed on this event. {cause}.", code="invalid_input")
    return without_nulls(filled["value"], schema)
