from pydantic import Field

from agent_core.config.section import Section, Words
from agent_core.lanes.settings import DAY_SECS


class GoalSettings(Section):
    max_active: int = Field(3, ge=0, le=25)
    skills: Words | None = None
    max_steps: int = Field(12, ge=1, le=200)
    max_model_calls: int = Field(60, ge=1, le=1000)
    max_secs: float = Field(1800, gt=0, le=7 * DAY_SECS)
    max_usd: float = Field(2, ge=0, le=10**5)
    max_tokens: int = Field(500_000, ge=1, le=10**10)
    allow_unpriced_models: bool = True
    max_notes_bytes: int = Field(6000, ge=500, le=200_000)
    answer_timeout_secs: float = Field(DAY_SECS, gt=0, le=30 * DAY_SECS)
    reply_window_secs: float = Field(600, ge=0, le=DAY_SECS)
    retention_days: int = Field(30, ge=1, le=3650)
