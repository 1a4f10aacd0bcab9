"""The shapes of /v1/schedules."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from agent_core.automation.schedules.orders import MAX_CHARS
from agent_core.automation.schedules.schedule import Missed, Overlap, RunStatus
from agent_core.automation.schedules.schedules import MAX_NAME_CHARS
from agent_core.text import Json

WHEN = 'Five-field cron, an interval such as "every 2h", or one time such as "in 2 hours" or ISO 8601.'


class ScheduleChange(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    when: str | None = Field(None, min_length=1, max_length=256, description=WHEN)
    timezone: str | None = Field(None, max_length=64, description="An IANA name. Default: the principal's.")
    active_hours: str | None = Field(None, max_length=32, description="For an interval, as 08:00-22:00.")
    text: str | None = Field(None, min_length=1, max_length=MAX_CHARS, description="To send as it is.")
    task: str | None = Field(None, min_length=1, max_length=MAX_CHARS, description="For the agent.")
    workflow: str | None = Field(None, min_length=1, max_length=64, description="To start, with `input`.")
    input: Json | None = None
    name: str | None = Field(None, max_length=MAX_NAME_CHARS)
    to: str | None = Field(None, max_length=256, description="For owners: CHANNEL:CHAT. Empty unsets it.")
    missed: Missed | None = None
    overlap: Overlap | None = None
    paused: bool | None = None


class NewSchedule(ScheduleChange):
    """It has one of `text`, `task` and `workflow`."""

    when: str = Field(min_length=1, max_length=256, description=WHEN)


class ScheduledRun(BaseModel):
    id: str | None = Field(description="For /v1/turns, which has its whole message for a while.")
    due_at: str
    status: RunStatus
    by_hand: bool
    late_secs: float | None
    took_secs: float | None
    note: str = Field(description="The start of its message, or why it has none.")


class Schedule(BaseModel):
    id: str
    name: str
    principal: str
    made_by: str
    when: str
    timezone: str
    active_hours: str | None
    next_runs: list[str]
    state: Literal["active", "paused", "finished"]
    paused_because: str | None
    action: str
    arguments: Json
    to: str | None = Field(description="None stands for all the principal's own chats.")
    missed: Missed
    overlap: Overlap
    running: int = Field(description="Runs that have begun, or wait to.")
    failures: int = Field(description="In a row.")
    last_run: ScheduledRun | None
    created_at: str


class StoredSchedule(Schedule):
    warning: str | None = Field(None, description="If it has no chat to send to.")


class ScheduleWithHistory(Schedule):
    history: list[ScheduledRun] = Field(description="Newest first.")


class ScheduleList(BaseModel):
    schedules: list[Schedule]


class RemovedSchedule(BaseModel):
    id: str
    deleted: bool


class StartedRun(BaseModel):
    id: str = Field(description="For /v1/turns.")
    schedule: str
