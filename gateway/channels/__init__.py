"""What a plugin needs in order to add a chat platform."""

from agent_core.chats.addresses import ChatAddress
from agent_core.lanes.pace import Pace
from gateway.channels.errors import NotSent, OutcomeUnknown, Refused
from gateway.channels.events import Attachment, Event, Ignored, Message, Undelivered
from gateway.channels.markup.dialect import Dialect
from gateway.channels.protocol import Channel, Outgoing
from gateway.channels.settings import ChannelSettings
from gateway.findings import Finding

__all__ = [
    "Attachment",
    "Channel",
    "ChannelSettings",
    "ChatAddress",
    "Dialect",
    "Event",
    "Finding",
    "Ignored",
    "Message",
    "NotSent",
    "OutcomeUnknown",
    "Outgoing",
    "Pace",
    "Refused",
    "Undelivered",
]
