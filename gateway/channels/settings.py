"""The settings that every [channels.NAME] table has."""

from collections.abc import Mapping
from typing import Annotated
from urllib.parse import unquote

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from agent_core.config.section import NumberOrText, Section, as_list, number_as_text
from agent_core.lanes.jobs import QueueMode
from agent_core.lanes.settings import MAX_RETENTION_SECS

ANYONE = "*"
Ids = Annotated[list[NumberOrText], BeforeValidator(as_list), BeforeValidator(number_as_text)]


def bare_id(channel: str, typed: str) -> str:
    """The platform's own id, from any form in which the bot shows it."""
    rest = typed.removeprefix(f"{channel}:")
    return typed if rest == typed else unquote(rest.removeprefix("group:"))


class ChannelSettings(Section):
    kind: str | None = Field(None, description="The platform, if it is not the name.")
    owners: Ids = Field(default_factory=list, description="Ids of people with the role `owner`.")
    allow_from: Ids = Field(
        default_factory=list,
        description='Ids of members. A group\'s id admits everyone within that group, and `"*"` anyone.',
    )
    pairing: bool = Field(
        True, description="Whether a stranger is offered a code. If not, strangers get no reply."
    )
    queue_mode: QueueMode = Field(
        QueueMode.FOLLOWUP, description="What becomes of a message that arrives during a turn."
    )
    sends_per_second: float = Field(
        25, gt=0, le=10_000, description="Messages sent by the whole channel, over all replicas."
    )
    max_replies_per_day: int = Field(
        0,
        ge=0,
        le=100_000,
        description="Messages from one sender that are answered in any 24 hours; 0 is no limit. The rest "
        "are refused, and the sender is told once a day.",
    )
    delivery_ttl_secs: int = Field(
        6 * 3600,
        ge=1,
        le=MAX_RETENTION_SECS,
        description="A reply still unsent after this long becomes a dead letter.",
    )

    @classmethod
    def normal_id(cls, typed: str) -> str:
        """A person's or a chat's id as the platform writes it. Raises ValueError with the fix."""
        return typed

    def check_among(self, earlier: Mapping[str, "ChannelSettings"], public_url: str) -> None:
        """Raises ValueError with the fix if it cannot work beside the other channels, or at that address."""

    def extras(self) -> Mapping[str, str]:
        """The modules that these settings need, each with the extra of Laneway's that installs it."""
        return {}

    @field_validator("owners", "allow_from")
    @classmethod
    def _normal_ids(cls, ids: list[str], info: ValidationInfo) -> list[str]:
        if info.field_name == "owners" and ANYONE in ids:
            raise ValueError(f'Owners are named one by one. "{ANYONE}" belongs in allow_from')
        channel = (info.context or {}).get("channel", "")
        return [typed if typed == ANYONE else cls.normal_id(bare_id(channel, typed)) for typed in ids]
