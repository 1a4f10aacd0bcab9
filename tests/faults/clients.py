"""One client for each conversation. It repeats a message until that is acknowledged, then sends the next."""

import asyncio
import json
import random
from contextlib import contextmanager, suppress

import aiohttp

from tests.faults.fleet import WEBHOOK_WAIT_SECS
from tests.faults.record import ANSWER, FAILURE_NOTICE, Ending, Message
from tests.faults.snares import eventually
from tests.support.platforms import WEBHOOK_SECRET

MAX_UNANSWERED = 3
RETRY_SECS = 0.2
TWIN_SHARE, LATE_COPY_SHARE, BURST_SHARE, PRY_SHARE, MOVE_SHARE = 0.15, 0.1, 0.3, 0.1, 0.1
TIMEOUT = aiohttp.ClientTimeout(total=WEBHOOK_WAIT_SECS + 2)
BROKEN = (aiohttp.ClientError, ConnectionError, TimeoutError)
FOREVER = float("inf")


class Client:
    """A transport supplies `_offer`, which sends one copy of a message through one replica."""

    def __init__(self, traffic, conversation, token=None):
        self.conversation = conversation
        self.messages = []
        self._traffic, self._record = traffic, traffic.record
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._plan = random.Random(f"{traffic.seed} {conversation.name}")
        # Apart from the plan, which would otherwise depend on how often a message is retried.
        self._luck = random.Random(f"{traffic.seed} {conversation.name} luck")

    async def converse(self):
        while self._traffic.goes_on():
            if self._plan.random() > BURST_SHARE:
                await asyncio.sleep(self._plan.uniform(0, 2 * self._traffic.think_secs / (1 - BURST_SHARE)))
            await self._say()
            await self._wait_for_endings(MAX_UNANSWERED - 1)
        # The history of one last turn shows what became of all before it.
        await self._wait_for_endings(0)
        await self._say(may_repeat_earlier=False)
        await self._wait_for_endings(0)

    async def conclude(self):
        """A late copy of a failed message runs it again, so a failure may no longer stand."""
        for message in self.messages:
            if message.endings and not message.answers:
                await self._look(message)

    async def _say(self, may_repeat_earlier=True):
        message = Message(self.conversation, len(self.messages) + 1)
        self._record.messages[message.text] = message
        self.messages.append(message)
        twins, late_copy = self._plan.random() < TWIN_SHARE, self._plan.random() < LATE_COPY_SHARE
        while not message.acknowledged:
            edges = self._traffic.fleet.edges
            nodes = self._luck.sample(edges, min(len(edges), 2 if twins else 1))
            await asyncio.gather(*(self._offer(message, node) for node in nodes))
            if not message.acknowledged:
                await asyncio.sleep(RETRY_SECS)
        if late_copy and may_repeat_earlier:
            await self._offer(self._luck.choice(self.messages[-5:]), self._any_edge())

    async def _wait_for_endings(self, most_open):
        await eventually(lambda: len(self._unended()) <= most_open, FOREVER)

    def _unended(self):
        return [message for message in self.messages if not message.endings]

    def _any_edge(self):
        return self._luck.choice(self._traffic.fleet.edges)

    async def _request(self, node, method, path, expected, headers=None, **options):
        """The status and body, or None where a client is meant to try again."""
        with suppress(*BROKEN), _calling(node):
            async with self._traffic.http.request(
                method,
                node.replica.url + path,
                headers=self._headers | (headers or {}),
                timeout=TIMEOUT,
                **options,
            ) as response:
                body = await response.read()
            if response.status in expected:
                return response.status, json.loads(body or "{}")
            if response.status != 503:
                self._surprise(f"{method} {path} gave {response.status} {body[:200]!r}")
        return None

    async def _post(self, message, node, wait):
        message.copies += 1
        headers = {"Idempotency-Key": message.key} | ({} if wait else {"Prefer": "respond-async"})
        body = {"message": message.text, "session": self.conversation.session}
        if answer := await self._request(node, "POST", "/webhook", (200, 202, 502), headers, json=body):
            status, turn = answer
            self._acknowledge(message, turn["id"])
            if status != 202:
                _end(message, turn.get("response"), turn.get("code"))

    async def _look(self, message):
        path = f"/v1/turns/{min(message.turn_ids)}"
        if answer := await self._request(self._any_edge(), "GET", path, (200,)):
            turn = answer[1]
            if turn["status"] not in ("queued", "running"):
                _end(message, turn.get("response"), turn.get("code", turn["status"]))

    def _acknowledge(self, message, turn_id):
        message.acknowledged = True
        message.turn_ids.add(turn_id)
        self._traffic.latest_turns[self.conversation.principal] = turn_id

    def _surprise(self, what):
        self._record.surprises.append(f"{self.conversation.name}: {what}")


class WebhookClient(Client):
    async def _offer(self, message, node):
        await self._post(message, node, wait=self.conversation.transport == "sync")

    async def _wait_for_endings(self, most_open):
        if self._plan.random() < PRY_SHARE:
            await self._pry()
        while len(unended := self._unended()) > most_open:
            await self._look(unended[0])
            if not unended[0].endings:
                await asyncio.sleep(RETRY_SECS)

    async def _pry(self):
        turns = self._traffic.latest_turns
        if others := sorted(set(turns) - {self.conversation.principal}):
            path = f"/v1/turns/{turns[self._luck.choice(others)]}"
            if answer := await self._request(self._any_edge(), "GET", path, (200, 404)):
                self._record.pries.append(answer[0])


class SocketClient(Client):
    """It learns how a turn ended from frames alone, and moves between replicas with `after`."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._frames = self._record.frames.setdefault(self.conversation.name, [])
        self._socket = None
        self._after = 0
        self._by_turn = {}
        self._offering = asyncio.Lock()
        self._replied = asyncio.Event()

    async def converse(self):
        async with asyncio.TaskGroup() as group:
            listening = group.create_task(self._listen())
            await super().converse()
            listening.cancel()

    async def _offer(self, message, node):
        if self._offering.locked():
            # A twin comes by the other door, which shares the session and its keys.
            await self._post(message, node, wait=False)
            return
        async with self._offering:
            await eventually(lambda: self._socket, FOREVER)
            message.copies += 1
            self._replied.clear()
            with suppress(*BROKEN):
                await self._socket.send_json({"type": "message", "content": message.text, "id": message.key})
                await self._replied.wait()

    async def _listen(self):
        while True:
            node = self._any_edge()
            address = f"{node.replica.url}/ws/chat?session_id={self.conversation.session}&after={self._after}"
            try:
                with _calling(node):
                    async with asyncio.timeout(TIMEOUT.total):
                        socket = await self._traffic.http.ws_connect(
                            address, headers=self._headers, heartbeat=2
                        )
                    self._record.reconnections += self._after > 0
                    async with socket:
                        await self._read(socket)
            except BROKEN:
                await asyncio.sleep(RETRY_SECS)

    async def _read(self, socket):
        self._socket = socket
        try:
            async for event in socket:
                if event.type is not aiohttp.WSMsgType.TEXT or not self._take(json.loads(event.data)):
                    break
        finally:
            self._socket = None
            self._replied.set()

    def _take(self, frame):
        """Whether to stay with this replica."""
        self._frames.append(frame)
        self._after = frame.get("seq", self._after)
        if frame["type"] == "accepted":
            message = self._by_turn[frame["turn_id"]] = self.messages[int(frame["id"][1:]) - 1]
            self._acknowledge(message, frame["turn_id"])
            self._replied.set()
        elif frame["type"] == "error" and "turn_id" not in frame:
            if frame["code"] not in ("STORE_UNAVAILABLE", "NOT_REPLICATED", "RESTARTING"):
                self._surprise(f"the socket sent {frame}")
            return False
        elif frame["type"] in ("done", "error", "aborted") and frame["turn_id"] in self._by_turn:
            code = frame.get("code", frame["type"]).lower()
            _end(self._by_turn[frame["turn_id"]], frame.get("full_response"), code)
        return "seq" not in frame or self._luck.random() > MOVE_SHARE


class TelegramClient(Client):
    """The person in a chat, and Telegram delivering their messages."""

    def __init__(self, traffic, conversation, chat):
        super().__init__(traffic, conversation)
        self._chat = chat
        self._updates = {}

    async def conclude(self):
        """A notice of failure does not say which message it is about."""
        answers, notices = self._shown()
        for message in self.messages:
            for answer in answers.get(message.text, ()):
                _end(message, answer, None)
            if not message.endings and notices:
                notices -= 1
                _end(message, None, "notice")

    async def _offer(self, message, node):
        if message.number not in self._updates:
            self._updates[message.number] = self._chat.text(message.text)
        update = self._updates[message.number]
        if not self._traffic.polling:
            message.copies += 1
            secret = {"X-Telegram-Bot-Api-Secret-Token": WEBHOOK_SECRET}
            if await self._request(node, "POST", "/telegram", (200,), secret, json=update):
                message.acknowledged = True
        elif not message.copies:
            self._traffic.telegram.push(update)
            message.copies, message.acknowledged = 1, True

    def _unended(self):
        answers, notices = self._shown()
        unanswered = [message for message in self.messages if message.text not in answers]
        # Replies come in order, so a notice is about the last message only if it is the last thing shown.
        return unanswered[notices:] or (self.messages[-1:] if self._awaits_last(answers) else [])

    def _awaits_last(self, answers):
        shown = self._traffic.telegram.shown(self._chat)
        return self.messages[-1].text not in answers and not shown[-1].text.startswith(FAILURE_NOTICE)

    def _shown(self):
        answers, notices = {}, 0
        for shown in self._traffic.telegram.shown(self._chat):
            if answer := ANSWER.fullmatch(shown.text):
                answers.setdefault(answer["message"], []).append(shown.text)
            notices += shown.text.startswith(FAILURE_NOTICE)
        return answers, notices


def _end(message, answer, code):
    message.endings.append(Ending(answer, None if answer else code))


@contextmanager
def _calling(node):
    node.open_calls += 1
    try:
        yield
    finally:
        node.open_calls -= 1
