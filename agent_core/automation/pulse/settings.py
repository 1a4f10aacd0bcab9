from typing import Annotated

from pydantic import BeforeValidator, Field

from agent_core.config.section import Section, as_list
from agent_core.lanes.settings import DAY_SECS


class PulseSettings(Section):
    skills: Annotated[list[str], BeforeValidator(as_list)] | None = Field(
        None,
        description="A list that narrows a beat's skills, and so its prompt. Unset, it has the "
        "principal's, less `notify` and `agent_spawn`.",
    )
    repeat_secs: int = Field(
        DAY_SECS, ge=1, le=365 * DAY_SECS, description="How long an alert is not sent again."
    )
