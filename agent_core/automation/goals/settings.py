from pydantic import Field

from agent_core.config.section import Section, Words
from agent_core.lanes.settings import DAY_SECS


class GoalSettings(Section):
    max_active: int = Field(
        3,
        ge=0,
        le=25,
        description="Goals at a time for a principal or a group, parked ones included. 0 turns goals off.",
    )
    skills: Words | None = Field(
        None, description="If set, no goal may use any others. `SERVER__*` stands for a remote server's."
    )
    max_steps: int = Field(12, ge=1, le=200, description="The most steps for one goal.")
    max_model_calls: int = Field(60, ge=1, le=1000, description="The most model calls for one goal.")
    max_secs: float = Field(1800, gt=0, le=7 * DAY_SECS, description="The most time for one goal.")
    max_usd: float = Field(2, ge=0, le=10**5, description="The most dollars for one goal.")
    max_tokens: int = Field(500_000, ge=1, le=10**10, description="The most tokens for one goal, in and out.")
    allow_unpriced_models: bool = Field(
        True, description="Whether a model may be called that `goals.max_usd` cannot cover."
    )
    max_notes_bytes: int = Field(
        6000, ge=500, le=200_000, description="A goal's notes are compressed once they are longer."
    )
    answer_timeout_secs: float = Field(
        DAY_SECS, gt=0, le=30 * DAY_SECS, description="How long a goal waits for the answer to a question."
    )
    reply_window_secs: float = Field(
        600, ge=0, le=DAY_SECS, description="For how long what a goal says counts as a reply."
    )
    retention_days: int = Field(
        30, ge=1, le=3650, description="How long an ended goal and its trace are kept."
    )
