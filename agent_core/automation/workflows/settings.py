from pydantic import Field

from agent_core.config.section import Section


class WorkflowSettings(Section):
    max_open_runs: int = Field(100, ge=1, le=10_000)
    max_kept_runs: int = Field(200, ge=1, le=10_000)
    retention_days: int = Field(30, ge=1, le=3650)
