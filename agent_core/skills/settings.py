from typing import Literal, Self

from pydantic import Field, model_validator

from agent_core.config.section import Section, Words
from agent_core.lanes.settings import DAY_SECS


class AutonomySettings(Section):
    level: Literal["readonly", "supervised", "full"] = Field(
        "supervised",
        description="`readonly` runs only skills that change nothing, `supervised` asks before external "
        "ones, and `full` runs them unasked.",
    )
    auto_approve: Words = Field(default_factory=list, description="Skills that never ask for approval.")
    always_ask: Words = Field(
        default_factory=list, description="Skills that ask for approval every time, at every level."
    )
    approval_timeout_secs: int = Field(
        600,
        ge=1,
        le=7 * DAY_SECS,
        description="A request for approval that is unanswered for this long is denied.",
    )
    approve_in_mcp_clients: bool = Field(
        True, description="Whether an owner may approve in an MCP client that can ask."
    )
    max_actions_per_hour: int = Field(
        200, ge=0, le=10**9, description="External skill calls for each principal; 0 is off."
    )

    @model_validator(mode="after")
    def _no_contradiction(self) -> Self:
        if both := sorted({*self.auto_approve} & {*self.always_ask}):
            raise ValueError(f"{both[0]} is in both auto_approve and always_ask. Take it out of one")
        return self


class RoleSettings(Section):
    skills: Words = Field(
        default_factory=list,
        description="Skills that members may use, beside the built-in ones for their own data.",
    )
    models: Words = Field(
        default_factory=list, description="Providers or tiers that members may choose with `/model`."
    )


class RolesSettings(Section):
    member: RoleSettings = Field(RoleSettings(), description="What people with the role `member` may use.")


class SkillSettings(Section):
    timeout_secs: float = Field(60, gt=0, description="The deadline of one skill call.")
    max_output_chars: int = Field(32_000, ge=100, description="A skill's output is cut to this length.")
    max_schemas: int = Field(32, ge=1, description="Past this many skills, schemas load on demand.")
    hook_timeout_secs: float = Field(10, gt=0, description="The deadline of a plugin's hook or guard.")
    breaker_failures: int = Field(
        3, ge=0, le=1000, description="Failures in a row that pause a skill; 0 is off."
    )
    breaker_secs: float = Field(60, gt=0, le=DAY_SECS, description="How long a failing skill is paused.")


class AuditSettings(Section):
    retention_days: int = Field(90, ge=1, le=3650, description="How long a skill call stays in the audit.")
    max_entries: int = Field(
        10_000,
        ge=1,
        le=10**7,
        description="Entries kept of each principal's actions, and again of its other calls; the oldest go "
        "first.",
    )
