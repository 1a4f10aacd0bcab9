"""Many conversations at once, by every transport, until there have been enough messages and faults."""

import asyncio

import aiohttp

from tests.faults.background import Clockwork, add_workflow
from tests.faults.clients import SocketClient, TelegramClient, WebhookClient
from tests.faults.record import Conversation
from tests.standins import telegram_updates

PRINCIPALS = ("ada", "bo", "cy", "dee")
SESSIONS_EACH = 3
CLIENTS = {"sync": WebhookClient, "async": WebhookClient, "socket": SocketClient}
# Telegram takes one reply a second in a chat, so it needs more conversations than the others.
CHATS = range(1001, 1021)


class Traffic:
    def __init__(self, record, fleet, telegram, plan):
        self.record, self.fleet, self.telegram = record, fleet, telegram
        self.seed, self.polling = plan.seed, plan.polling
        self.latest_turns = {}
        self.faults_are_over = False
        self._plan = plan
        self._clients = []
        tokens = {principal: fleet.site.user(None, name=principal).token for principal in PRINCIPALS}
        for principal, token in tokens.items():
            for transport, client in CLIENTS.items():
                # All principals use the same session names, which must not bring them together.
                for session in (f"{transport}{number}" for number in range(SESSIONS_EACH)):
                    conversation = Conversation(f"{principal}-{session}", principal, transport, session)
                    self._clients.append(client(self, conversation, token))
        for number in CHATS:
            conversation = Conversation(f"chat-{number}", f"telegram:{number}", "telegram", number)
            chat = telegram.private(telegram_updates.user(id=number))
            self._clients.append(TelegramClient(self, conversation, chat))
        self.think_secs = len(self._clients) / plan.messages_per_sec
        add_workflow(fleet.site)
        for principal in PRINCIPALS:
            conversation = Conversation(f"{principal}-clock", principal, "schedule", "")
            self._clients.append(Clockwork(self, conversation, tokens[principal]))

    def goes_on(self):
        return not self.faults_are_over or len(self.record.messages) < self._plan.messages

    async def run_through(self, faults):
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as self.http:
            async with asyncio.TaskGroup() as group:
                conversations = [group.create_task(client.converse()) for client in self._clients]
                await faults()
                self.faults_are_over = True
                await self._wait_while_moving(conversations)
                for conversation in conversations:
                    conversation.cancel()
            await asyncio.gather(*(client.conclude() for client in self._clients))

    async def _wait_while_moving(self, conversations):
        """What a client still waits for after a long standstill is lost, and the checker says so."""
        sent = None
        while sent != (sent := len(self.record.messages)):
            _, waiting = await asyncio.wait(conversations, timeout=self._plan.patience_secs)
            if not waiting:
                return
