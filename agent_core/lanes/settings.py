from typing import Annotated

from pydantic import BeforeValidator, Field, StringConstraints

from agent_core.config.section import Section, as_list
from agent_core.lanes.jobs import DEFAULT_POOL

DAY_SECS = 86_400
MAX_RETENTION_SECS = 3650 * DAY_SECS
PoolName = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9_-]{0,63}$")]


class LaneSettings(Section):
    pools: Annotated[list[PoolName], BeforeValidator(as_list)] = Field(
        [DEFAULT_POOL],
        min_length=1,
        description="The pools whose turns this replica runs. `serve --pool NAME` sets it, and can be "
        "repeated.",
    )
    pool_wait_secs: float = Field(
        1800, gt=0, le=7 * DAY_SECS, description="How long a turn waits for a pool that has no worker."
    )
    lease_secs: float = Field(
        10,
        ge=0.5,
        le=3600,
        description="A dead replica's turns are taken over within this time and about a second.",
    )
    max_in_flight: int = Field(1024, ge=1, description="Turns that one replica runs at once.")
    max_in_flight_per_principal: int = Field(
        1000, ge=1, description="How many of a replica's running turns one principal may have."
    )
    max_queued: int = Field(100, ge=1, le=1_000_000, description="Messages that may wait in one session.")
    max_queued_per_principal: int = Field(
        5000,
        ge=1,
        le=10**9,
        description="Messages and replies that may wait for one principal, in the whole store.",
    )
    max_queued_total: int = Field(
        100_000, ge=1, le=10**9, description="Messages and replies that may wait for all principals together."
    )
    turn_timeout_secs: float = Field(
        300, gt=0, le=DAY_SECS, description="The deadline of one attempt at a turn."
    )
    shutdown_grace_secs: float = Field(
        5, ge=0, le=DAY_SECS, description="How long running turns may go on after a signal to stop."
    )
    retention_secs: int = Field(
        DAY_SECS,
        ge=1,
        le=MAX_RETENTION_SECS,
        description="How long frames and ended turns are kept. A turn lasts at least as long as its "
        "idempotency key.",
    )
    dead_letter_retention_secs: int = Field(
        7 * DAY_SECS,
        ge=1,
        le=MAX_RETENTION_SECS,
        description="How long a failed turn or delivery can be retried.",
    )

    @property
    def longest_wait_secs(self) -> float:
        """For a caller that cannot poll: long enough for a whole turn, and a takeover."""
        return self.turn_timeout_secs + 2 * self.lease_secs
