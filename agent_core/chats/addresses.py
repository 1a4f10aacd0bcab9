"""Where a chat is, and the lanes and principals that belong to it."""

from dataclasses import dataclass

from agent_core.lanes.shards import beside
from agent_core.store.keys import address


@dataclass(frozen=True)
class ChatAddress:
    """`channel` is the name in the config, and `account` the bot or number there.

    `route` is whatever else the platform needs in order to send. It does not tell chats apart.
    """

    channel: str
    account: str
    chat: str
    thread: str | None = None
    group: bool = False
    route: str | None = None

    @property
    def name(self) -> str:
        """As the config writes a destination."""
        return ":".join(filter(None, [self.channel, self.chat, self.thread]))

    @property
    def conversation(self) -> str:
        return beside(self._root, address("thread", self.thread)) if self.thread else self._root

    @property
    def outbox(self) -> str:
        """One for all threads, since platforms set their pace by the chat."""
        return beside(self._root, "out")

    @property
    def group_principal(self) -> str:
        return address(self.channel, "group", self.chat)

    @property
    def _root(self) -> str:
        return address("chat", self.channel, self.account, self.chat)


def identity_of(channel: str, sender: str) -> str:
    """The colon keeps it apart from every name that a token's principal can have."""
    return address(channel, sender)
