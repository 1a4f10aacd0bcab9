"""The replica's channels, by name."""

from collections.abc import Mapping

from agent_core.chats.addresses import ChatAddress
from agent_core.errors import LanewayError
from agent_core.lanes.jobs import Postponed
from agent_core.lanes.lease import Lease
from agent_core.runtime import Runtime
from gateway.channels.configured import Configured, parse_destination
from gateway.channels.line import Line

# While a new config rolls out, another replica may have the channel that this one lacks.
ROLLOUT_SECS = 120


class Lines:
    def __init__(
        self, configured: Mapping[str, Configured], runtime: Runtime, public_url: str | None
    ) -> None:
        self._configured = configured
        self._by_name = {name: Line(each, runtime, public_url) for name, each in configured.items()}
        self.all = list(self._by_name.values())
        self.by_path = {line.path: line for line in self.all if line.channel.takes_webhooks}

    def address_of(self, destination: str) -> ChatAddress:
        name, chat, thread = parse_destination(destination, self._configured)
        return ChatAddress(name, self._by_name[name].channel.account, chat, thread)

    def for_job(self, lease: Lease, name: str) -> Line:
        if name in self._by_name:
            return self._by_name[name]
        if lease.claim.waited_secs < ROLLOUT_SECS:
            raise Postponed(2)
        raise LanewayError(f"The channel {name} is not in the config.", code="unknown_channel")
