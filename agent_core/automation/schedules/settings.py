from pydantic import Field

from agent_core.config.section import Section
from agent_core.lanes.settings import DAY_SECS


class ScheduleSettings(Section):
    max_per_principal: int = Field(100, ge=1, le=100_000)
    min_interval_secs: int = Field(60, ge=1, le=DAY_SECS)
    grace_secs: float = Field(60, ge=0.5, le=DAY_SECS)
    max_failures: int = Field(3, ge=1, le=1000)
    history: int = Field(20, ge=1, le=1000)
    keep_finished_secs: int = Field(7 * DAY_SECS, ge=1, le=365 * DAY_SECS)
    from_background: bool = False
