from pydantic import Field

from agent_core.config.section import Section


class WorkflowSettings(Section):
    max_open_runs: int = Field(
        100,
        ge=1,
        le=10_000,
        description="Runs of one principal that have not ended. Past it, a new one is refused with "
        "`too_many_runs`. Starts at the same moment can pass it, as far as the message quota "
        "allows.",
    )
    max_kept_runs: int = Field(
        200, ge=1, le=10_000, description="Records of ended runs, for each principal. The oldest go first."
    )
    retention_days: int = Field(
        30, ge=1, le=3650, description="How long a record is kept after its run ends."
    )
