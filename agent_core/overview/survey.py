"""The one reading behind the console's overview and `laneway status`."""

import asyncio
from collections.abc import Sequence

from pydantic import Field

from agent_core.approvals.requests import Approvals
from agent_core.lanes.jobs import DEFAULT_POOL
from agent_core.models.inspection import standings
from agent_core.models.roster import Roster
from agent_core.overview.attention import Concern, concerns_of
from agent_core.overview.series import ActivitySeries, read_series
from agent_core.overview.span import Span
from agent_core.overview.standing import PoolStanding, QueueStanding, Standing
from agent_core.services import Services
from agent_core.store.nodes import workers_by_pool
from agent_core.text import Json


class Overview(Standing):
    attention: list[Concern]
    activity: ActivitySeries
    idle: bool = Field(description="No turn has ended for a week, as in a new install.")


async def survey(services: Services, roster: Roster, channels: Sequence[Json], span: Span) -> Overview:
    """Only the edge knows the `channels`."""
    replicas, waiting, backlog, approvals, strangers = await asyncio.gather(
        services.nodes.living(),
        services.lanes.pools.waiting(),
        services.lanes.backlog.count(),
        Approvals(services.shards).pending(),
        services.strangers.waiting(),
    )
    workers = workers_by_pool(replicas)
    standing = Standing(
        replicas=replicas,
        channels=channels,
        providers=await standings(roster, services.ledger),
        queue=QueueStanding(
            waiting=waiting.total(),
            running=sum(each["turns"] for each in replicas),
            oldest_secs=backlog.oldest_secs,
            pools=[
                PoolStanding(name=name, workers=workers[name], waiting=waiting[name])
                for name in sorted({DEFAULT_POOL, *workers, *waiting})
            ],
        ),
        dead_letters=backlog.dead_letters,
        approvals=len(approvals),
        pairing_requests=len(strangers),
    )
    activity = await read_series(services.store, span)
    idle = not (activity.total.turns or (await read_series(services.store, Span.WEEK)).total.turns)
    return Overview(**dict(standing), attention=concerns_of(standing), activity=activity, idle=idle)
