from pydantic import Field

from agent_core.config.section import Section
from agent_core.lanes.settings import DAY_SECS


class ScheduleSettings(Section):
    max_per_principal: int = Field(
        100,
        ge=1,
        le=100_000,
        description="Schedules for a person or a group. Finished one-offs give way to new ones.",
    )
    min_interval_secs: int = Field(
        60,
        ge=1,
        le=DAY_SECS,
        description="The shortest interval, or gap in a cron expression, that can be set.",
    )
    grace_secs: float = Field(
        60, ge=0.5, le=DAY_SECS, description="How late a run may start before it counts as missed."
    )
    max_failures: int = Field(3, ge=1, le=1000, description="Failed runs in a row that pause a schedule.")
    history: int = Field(20, ge=1, le=1000, description="Runs kept for each schedule.")
    keep_finished_secs: int = Field(
        7 * DAY_SECS, ge=1, le=365 * DAY_SECS, description="How long a one-off stays listed after its time."
    )
    from_background: bool = Field(
        False, description="Lets background work make and change schedules, up to the cap."
    )
