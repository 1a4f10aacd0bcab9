"""What a platform's update comes to, once its channel has parsed it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from agent_core.config.section import NumberOrText
from agent_core.text import well_formed

T = TypeVar("T")
# What reading a field raises when the JSON has another shape.
MALFORMED = (LookupError, TypeError, AttributeError, ValueError, RecursionError)
Id = Annotated[NumberOrText, Field(min_length=1, max_length=512)]
Route = Annotated[NumberOrText, Field(min_length=1, max_length=8192)]
Text = Annotated[str, BeforeValidator(well_formed)]


class _Parsed(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Attachment(_Parsed):
    """`ref` is for the channel's `download`. For the kind `other`, `name` says what it is: "sticker"."""

    kind: Literal["photo", "voice", "document", "other"]
    ref: Text = ""
    name: Text = ""
    mime_type: Text | None = None
    size: int | None = None
    quoted: bool = Field(False, description="It belongs to the message that this one replies to.")


class Message(_Parsed):
    key: Id = Field(description="The same in every redelivery, and in no other event of its chat.")
    id: Id = Field(description="What a reply quotes.")
    version: Id | None = Field(None, description="An edit that leaves this unchanged is a repeat.")
    chat: Id
    thread: Id | None = None
    group: bool = False
    route: Route | None = Field(None, description="Comes back with each reply to this message.")
    sender: Id
    sender_alias: Id | None = Field(None, description="An id that may be hidden, or change hands.")
    sender_name: Text = ""
    text: Text = ""
    attachments: list[Attachment] = []
    addressed: bool = Field(False, description="In a group: it mentions the bot, or replies to it.")
    sent_at: int | None = Field(None, ge=0, le=2**36, description="Seconds since 1970.")
    quoted: Text = Field("", description="The text that it replies to.")
    forwarded: bool = False
    edited: bool = False
    album: Id | None = Field(None, description="Shared by messages that the sender sent as one.")
    tap: Id | None = Field(None, description="It is a tap on a button, which the platform knows by this id.")
    awaited: bool = Field(False, description="The platform shows it as pending until it has a reply.")


class Undelivered(_Parsed):
    """The platform took a message, and reports later that it did not arrive."""

    chat: Id
    message_id: Id
    cause: Text
    window_closed: bool = False


@dataclass(frozen=True)
class Ignored:
    """`reason` becomes a metric's label, so it is a fixed word."""

    reason: str = "ignored"


Event = Message | Undelivered | Ignored


def or_malformed(parse: Callable[[T], Event], item: T) -> Event:
    """For one item of a batch, which must not cost the others."""
    try:
        return parse(item)
    except MALFORMED:
        return Ignored("malformed")
