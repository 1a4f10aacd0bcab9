from pydantic import Field

from agent_core.config.section import Section
from agent_core.lanes.settings import DAY_SECS


class SpawnSettings(Section):
    max_depth: int = Field(2, ge=0, le=8, description="How deep sub-agents nest. 0 turns `agent_spawn` off.")
    max_per_turn: int = Field(
        10, ge=1, le=100, description="Sub-agents that one turn may start, at all depths together."
    )
    timeout_secs: float = Field(
        3600,
        gt=0,
        le=7 * DAY_SECS,
        description="From a sub-agent's start until it is stopped, with its waits for approvals and pools. "
        "Each of its attempts also has `lanes.turn_timeout_secs`.",
    )
