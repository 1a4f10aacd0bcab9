"""The one quota on messages, which every transport shares, and the record of those that are refused."""

from dataclasses import replace

import structlog

from agent_core.errors import RateLimited, TryLater
from agent_core.identity.quota import Charge
from agent_core.lanes.jobs import NewJob, last_frame_for
from agent_core.lanes.lanes import Receipt
from agent_core.runtime import Runtime

MAX_RECORDED_AN_HOUR = 200
log = structlog.get_logger()


class NotRecorded(RateLimited):
    pass


class MessageQuota:
    def __init__(self, per_minute: int) -> None:
        self.per_minute = per_minute

    def charge(self, message_id: str | None = None, weight: int = 1) -> Charge | None:
        """None while the quota is off."""
        if not self.per_minute:
            return None
        charge = Charge("messages", self.per_minute, 60, weight=min(weight, self.per_minute))
        return replace(charge, id=message_id) if message_id else charge

    def refusal(self, wait_secs: float) -> RateLimited | None:
        if not wait_secs:
            return None
        return RateLimited(f"The limit is {self.per_minute} messages a minute.", retry_after=wait_secs)


async def record_refusal(runtime: Runtime, job: NewJob, error: TryLater, message_id: str) -> Receipt:
    """Stores a dead letter, for a sender that will not come again. Past its cap, raises NotRecorded."""
    charge = Charge("refusals", MAX_RECORDED_AN_HOUR, 3600, message_id)
    if wait_secs := await runtime.services.quotas.charge(job.speaker or job.owner.name, charge):
        cap = f"Over {MAX_RECORDED_AN_HOUR} were refused within an hour, so this one is not stored."
        raise NotRecorded(f"{error.message} {cap}", retry_after=min(wait_secs, error.retry_after or 1))
    receipt, _ = await runtime.services.lanes.accept(replace(job, result=last_frame_for(error)))
    if not receipt.joined:
        runtime.metrics.refusals.labels(error.code).inc()
        runtime.metrics.dead_letters.labels(error.code).inc()
        log.info("message_refused", turn_id=receipt.job_id, principal=job.owner.name, code=error.code)
    return receipt
