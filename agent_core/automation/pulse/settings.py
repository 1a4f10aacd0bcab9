from typing import Annotated

from pydantic import BeforeValidator, Field

from agent_core.config.section import Section, as_list
from agent_core.lanes.settings import DAY_SECS


class PulseSettings(Section):
    skills: Annotated[list[str], BeforeValidator(as_list)] | None = None
    repeat_secs: int = Field(DAY_SECS, ge=1, le=365 * DAY_SECS)
