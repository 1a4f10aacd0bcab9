from pydantic import Field

from agent_core.config.section import Section
from agent_core.lanes.settings import DAY_SECS


class ReflectionSettings(Section):
    enabled: bool = False
    idle_secs: float = Field(1800, gt=0, le=DAY_SECS)
    retention_days: int = Field(30, ge=2, le=3650)
