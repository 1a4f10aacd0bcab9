"""What an operator should do something about, the worst first."""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel, Field

from agent_core.lanes.jobs import DEFAULT_POOL
from agent_core.overview.standing import Standing

LONG_WAIT_SECS = 60


class Concern(BaseModel):
    code: str = Field(description="A stable word, such as no_worker or dead_letters.")
    severity: Literal["fault", "warning", "waiting"] = Field(
        description="A fault leaves messages unanswered."
    )
    message: str
    command: str = Field(description="Where to begin, in a terminal.")


def concerns_of(standing: Standing) -> list[Concern]:
    return [
        Concern(code=code, severity=severity, message=message, command=f"laneway {command}")
        for severity, found in (("fault", _faults), ("warning", _warnings), ("waiting", _requests))
        for code, message, command in found(standing)
    ]


def _faults(standing: Standing) -> Iterator[tuple[str, str, str]]:
    replicas = standing.replicas
    if not replicas:
        yield "no_replica", "No replica is running, so nothing is answered.", "serve"
    for pool in standing.queue.pools if replicas else ():
        if not pool.workers and (pool.waiting or pool.name == DEFAULT_POOL):
            flag = "--role worker" if pool.name == DEFAULT_POOL else f"--pool {pool.name}"
            waiting = _counted(pool.waiting, "job waits", "jobs wait")
            yield "no_worker", f"No worker of the pool {pool.name} is up, and {waiting}.", f"serve {flag}"
    # A replica may have a key in its environment that whoever asks does not, and the other way round.
    models = [each.model for each in replicas if each.model is not None and each.pools]
    if not (any(models) if models else standing.providers):
        yield "no_provider", "No model is set up, so the agent cannot answer.", "onboard"
    elif lacking := models.count(""):
        yield "no_provider", f"{_counted(lacking, 'worker has', 'workers have')} no model set up.", "nodes"
    for channel in standing.channels if replicas else ():
        if channel.status == "down":
            yield "channel_down", f"The channel {channel.name} is down. {channel.error}", "channels status"


def _warnings(standing: Standing) -> Iterator[tuple[str, str, str]]:
    for replica in standing.replicas:
        if replica.settings_fault:
            message = f"Some live settings are not in force on {replica.replica}. {replica.settings_fault}"
            yield "settings_left_out", message, "config check"
    for provider in standing.providers:
        if provider.cooling and len(provider.cooling) >= provider.keys:
            cause = provider.cooling[0].failure.replace("_", " ")
            message = f"The provider {provider.name} is cooling down after a failure: {cause}."
            yield "provider_cooling", message, f"models test {provider.name}"
    queue = standing.queue
    if queue.oldest_secs >= LONG_WAIT_SECS and any(pool.workers for pool in queue.pools):
        minutes = _counted(int(queue.oldest_secs // 60), "minute", "minutes")
        yield "long_wait", f"The oldest job in the queue has waited {minutes}.", "nodes"
    if count := standing.dead_letters:
        message = f"{_counted(count, 'dead letter waits', 'dead letters wait')} to be retried or dropped."
        yield "dead_letters", message, "dead-letters list"


def _requests(standing: Standing) -> Iterator[tuple[str, str, str]]:
    if count := standing.approvals:
        message = f"{_counted(count, 'skill call waits', 'skill calls wait')} for approval."
        yield "approvals", message, "approvals list"
    if count := standing.pairing_requests:
        yield "pairing_requests", f"{_counted(count, 'person asks', 'people ask')} to be let in.", "pair list"


def _counted(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"
