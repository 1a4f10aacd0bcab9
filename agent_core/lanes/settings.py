from pydantic import Field

from agent_core.config.section import Section

DAY_SECS = 86_400
MAX_RETENTION_SECS = 3650 * DAY_SECS


class LaneSettings(Section):
    lease_secs: float = Field(10, ge=0.5, le=3600)
    max_in_flight: int = Field(1024, ge=1)
    max_in_flight_per_principal: int = Field(1000, ge=1)
    max_queued: int = Field(100, ge=1, le=1_000_000)
    max_queued_per_principal: int = Field(5000, ge=1, le=10**9)
    max_queued_total: int = Field(100_000, ge=1, le=10**9)
    turn_timeout_secs: float = Field(300, gt=0, le=DAY_SECS)
    shutdown_grace_secs: float = Field(5, ge=0, le=DAY_SECS)
    retention_secs: int = Field(DAY_SECS, ge=1, le=MAX_RETENTION_SECS)
    dead_letter_retention_secs: int = Field(7 * DAY_SECS, ge=1, le=MAX_RETENTION_SECS)

    @property
    def longest_wait_secs(self) -> float:
        """For a caller that cannot poll: long enough for a whole turn, and a takeover."""
        return self.turn_timeout_secs + 2 * self.lease_secs
