from pydantic import Field

from agent_core.config.section import Section
from agent_core.lanes.settings import DAY_SECS


class ReflectionSettings(Section):
    enabled: bool = Field(
        False,
        description="Lets a model draw notes from idle sessions. It stays off while `autonomy.level` is "
        "`readonly` or `autonomy.always_ask` lists `memory_store`. If that lists "
        "`memory_forget`, it only adds notes.",
    )
    idle_secs: float = Field(
        1800,
        gt=0,
        le=DAY_SECS,
        description="A session is read when it has had no turn for this long, or at once after `/new`.",
    )
    retention_days: int = Field(
        30,
        ge=2,
        le=3650,
        description="How long a change can be undone, or `memory.retention_days` if that is less. Older "
        "turns are not read. The latest 500 changes of each principal are kept.",
    )
