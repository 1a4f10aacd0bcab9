"""Turns, latency, failures and spend over time, for the whole deployment."""

from collections import Counter
from collections.abc import Mapping

from pydantic import BaseModel, Field

from agent_core.lanes.jobs import pair_up
from agent_core.models.spent import NANOS_A_USD
from agent_core.overview.span import Span
from agent_core.store.keys import ACTIVITY
from agent_core.store.scripts import Script
from agent_core.store.store import Store
from agent_core.telemetry.tally import percentile_ms
from agent_core.text import iso_time

SERIES = Script(__package__, "series")

BUCKETS = {
    Span.HOUR: {"step_secs": 60, "steps": 60},
    Span.DAY: {"step_secs": 30 * 60, "steps": 48},
    Span.WEEK: {"step_secs": 3 * 3600, "steps": 56},
}


class Activity(BaseModel):
    since: str
    turns: int = Field(description="Messages whose turn ended, well or not.")
    failed_turns: int
    other_failures: int = Field(description="Deliveries and background work that became dead letters.")
    p50_ms: int | None = Field(description="From acceptance to the answer, of turns that were never parked.")
    p95_ms: int | None
    cost_usd: float = Field(description="Of all model calls whose price is known.")
    unpriced_calls: int


class ActivitySeries(BaseModel):
    span: Span
    step_secs: int
    total: Activity
    points: list[Activity] = Field(description="Oldest first. The last is still filling.")


async def read_series(store: Store, span: Span) -> ActivitySeries:
    buckets = {
        start: Counter({name: int(count) for name, count in pair_up(fields).items()})
        for start, fields in await store.run(SERIES, ACTIVITY, replicated=False, **BUCKETS[span])
    }
    return ActivitySeries(
        span=span,
        step_secs=BUCKETS[span]["step_secs"],
        total=_activity(min(buckets), sum(buckets.values(), Counter())),
        points=[_activity(start, counts) for start, counts in buckets.items()],
    )


def _activity(start_secs: int, counts: Mapping[str, int]) -> Activity:
    return Activity(
        since=iso_time(start_secs * 1000),
        turns=counts["turns"],
        failed_turns=counts["failed_turns"],
        other_failures=counts["other_failures"],
        p50_ms=percentile_ms(counts, 0.5),
        p95_ms=percentile_ms(counts, 0.95),
        cost_usd=counts["nanos"] / NANOS_A_USD,
        unpriced_calls=counts["unpriced_calls"],
    )
