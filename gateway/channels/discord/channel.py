"""Discord."""

from gateway.channels.protocol import Channel
from gateway.channels.settings import ChannelSettings


class Discord(Channel[ChannelSettings]):
    kind = "discord"
