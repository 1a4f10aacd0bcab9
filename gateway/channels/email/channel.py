"""Email."""

from gateway.channels.protocol import Channel
from gateway.channels.settings import ChannelSettings


class Email(Channel[ChannelSettings]):
    kind = "email"
