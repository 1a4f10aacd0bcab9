"""Slack."""

from gateway.channels.protocol import Channel
from gateway.channels.settings import ChannelSettings


class Slack(Channel[ChannelSettings]):
    kind = "slack"
