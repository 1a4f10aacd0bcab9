"""Carries a job from the shard whose commit made it to the shard where it runs."""

from agent_core.errors import LanewayError
from agent_core.identity.principals import Principal
from agent_core.lanes.jobs import Dedupe, NewJob, Outcome, last_frame_for
from agent_core.lanes.lanes import Lanes
from agent_core.lanes.lease import Lease
from agent_core.lanes.settings import LaneSettings


class Relay:
    def __init__(self, lanes: Lanes, settings: LaneSettings) -> None:
        self._lanes = lanes
        self._settings = settings

    async def run(self, lease: Lease, owner: Principal) -> Outcome:
        once = Dedupe(lease.job.id, None, self._settings.dead_letter_retention_secs)
        job = NewJob(owner=owner, dedupe=once, **lease.job.payload)
        await self._lanes.accept_sequel(job)
        return Outcome({"type": "done", "full_response": ""})

    def cut_short(self, lease: Lease, reason: LanewayError) -> Outcome:
        return Outcome(last_frame_for(reason))
