"""What a goal is set with. It keeps these terms, whatever becomes of the settings."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from agent_core.automation.goals.settings import GoalSettings
from agent_core.errors import InvalidInput
from agent_core.models.accounts import Cap
from agent_core.models.spent import NANOS_A_USD

MAX_TEXT_CHARS = 4000
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TEXT_CHARS)]
SkillName = Annotated[str, StringConstraints(pattern=r"^[a-zA-Z0-9_*-]{1,64}$")]
LIMITS = ("max_steps", "max_model_calls", "max_secs", "max_usd", "max_tokens")


class NewGoal(BaseModel):
    """A limit that is left out is the operator's, and none may be higher than that."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, strict=True)

    text: Text
    skills: list[SkillName] | None = Field(None, max_length=200, description="It may use no others.")
    max_steps: int | None = Field(None, ge=1)
    max_model_calls: int | None = Field(None, ge=1)
    max_secs: float | None = Field(None, gt=0)
    max_usd: float | None = Field(None, ge=0, description="With it, no model of unknown price is called.")
    max_tokens: int | None = Field(None, ge=1)


@dataclass(frozen=True)
class Limits:
    max_steps: int
    max_model_calls: int
    max_secs: float
    max_usd: float
    max_tokens: int
    allow_unpriced_models: bool

    @classmethod
    def of(cls, goal: NewGoal, settings: GoalSettings) -> "Limits":
        limits = {}
        for name in LIMITS:
            asked, most = getattr(goal, name), getattr(settings, name)
            if asked is not None and asked > most:
                raise InvalidInput(f"{name} may be at most {most:g}, which is the setting goals.{name}.")
            limits[name] = most if asked is None else asked
        return cls(**limits, allow_unpriced_models=settings.allow_unpriced_models and goal.max_usd is None)

    @property
    def caps(self) -> tuple[Cap, ...]:
        """The ledger holds these, since it reserves before each attempt and so outlasts a crash."""
        nanos = round(self.max_usd * NANOS_A_USD)
        return (
            Cap("goal", None, "calls", self.max_model_calls),
            Cap("goal", None, "tokens", self.max_tokens),
            Cap("goal", None, "nanos", nanos, if_priced=self.allow_unpriced_models),
        )
