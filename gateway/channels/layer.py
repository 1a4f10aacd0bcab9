"""Builds the channel layer, and gives its handlers to the lanes."""

from collections.abc import Mapping
from functools import partial

from agent_core.chats import replies
from agent_core.chats.addresses import ChatAddress
from agent_core.runtime import Runtime
from agent_core.spawning.turns import CHAT_KIND
from agent_core.tasks import Tasks
from gateway.channels import turns
from gateway.channels.admission import Admission
from gateway.channels.attachments import Attachments
from gateway.channels.configured import Configured
from gateway.channels.delivery import Deliveries
from gateway.channels.intake import Intake
from gateway.channels.lines import Lines
from gateway.channels.listeners import Listener
from gateway.channels.reach import Reach
from gateway.channels.sub_turns import ChatSubTurns, speaker_behind
from gateway.guards.address import PublicAddress
from gateway.guards.quota import MessageQuota
from gateway.settings import Settings


class Channels:
    def __init__(
        self,
        configured: Mapping[str, Configured],
        runtime: Runtime,
        settings: Settings,
        address: PublicAddress,
    ) -> None:
        self.lines = Lines(configured, runtime, address.url)
        for line in self.lines.all:
            line.channel.behind_tunnel = address.by_tunnel
        self._quota = MessageQuota(settings.gateway.webhook_rate_limit_per_minute)
        self._admission = admission = Admission(runtime.services.people)
        people = runtime.services.people
        reach = Reach(self.lines, admission, people, runtime.services.store)
        self.intake = Intake(runtime, self._quota, admission, reach)
        self.address_of = people.address_of = self.lines.address_of
        people.chats_of = reach.chats_of
        self.configured = configured
        self._runtime = runtime
        self._listeners = Tasks()
        self._listening = False
        self._attachments = Attachments(runtime, settings.media, settings.transcription)
        deliveries = Deliveries(self.lines, runtime.services.shards, settings.lanes.retention_secs)
        runtime.runner.handle(replies.KIND, deliveries, timed=False)

    def adopt(self, configured: Mapping[str, Configured], settings: Settings) -> None:
        """Joins the channels to the runtime's present crew."""
        runtime, admission = self._runtime, self._admission
        for line in self.lines.all:
            line.adopt(configured[line.name])
        self._quota.per_minute = settings.gateway.webhook_rate_limit_per_minute
        admission.owners = frozenset(owner for line in self.lines.all for owner in line.owners)
        runtime.asker.owners_chats = [
            ChatAddress(line.name, line.channel.account, owner)
            for line in self.lines.all
            for owner in dict.fromkeys(line.settings.owners)
        ]
        runtime.runner.handle(turns.KIND, turns.ChatTurns(runtime, self.lines, admission, self._attachments))
        runtime.authority.speaker_of = speaker_of = partial(speaker_behind, self.lines, admission)
        runtime.runner.handle(CHAT_KIND, ChatSubTurns(runtime.turns, speaker_of))

    def start_listening(self) -> None:
        self._listening = True
        for line in self.lines.all:
            listener = Listener(line, self.intake, self._runtime.services.posts, self._runtime.metrics)
            self._listeners.keep_running(listener.stand_by)

    async def stop_listening(self) -> None:
        """Gives the listeners up, for another replica to take at once."""
        self._listening = False
        await self._listeners.cancel()

    async def move_to(self, public_url: str) -> None:
        """A listener registers its channel's webhook as it starts, so all start again."""
        for line in self.lines.all:
            line.channel.webhook_url = public_url + line.path
        await self._listeners.cancel()
        if self._listening:
            self.start_listening()

    async def close(self) -> None:
        await self.stop_listening()
        await self.intake.close()
