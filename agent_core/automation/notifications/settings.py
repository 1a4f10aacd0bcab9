from pydantic import Field

from agent_core.config.section import Section


class NotificationSettings(Section):
    max_per_hour: int = Field(
        60,
        ge=0,
        le=1_000_000,
        description="Notifications from each sender, by the skill and the route together; 0 is off.",
    )
    max_held: int = Field(1000, ge=2, le=10_000, description="Notifications held for each reader.")
