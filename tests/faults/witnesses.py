"""The model, the bank and Telegram of a fault run. Each records which replica asked it for what."""

import itertools
import json
import random
import socketserver
import threading
import time
from contextlib import suppress

from tests.faults.record import ANSWER, MESSAGE, Charge, ModelCall, Send, Stamp
from tests.standins import openai_server as openai
from tests.standins.telegram_server import TelegramServer

STALL_SECS = 3
SKILL_SHARE = 0.3
# These answers take long enough for Telegram to show a preview.
SLOW_SHARE, SLOW_SECS = 0.03, 1.3
CHARGED = "charged"

FAILURES = (
    openai.fail(500),
    openai.fail(429, headers={"Retry-After": "0"}),
    openai.raw(openai.chunk({"role": "assistant"}), cut=True),
)


def hang(exchange):
    """Says nothing until the caller gives up."""
    exchange.connection.settimeout(10 * STALL_SECS)
    with suppress(OSError):
        exchange.connection.recv(1)
    exchange.close_connection = True


class _Delay(openai.Pause):
    def __init__(self, secs):
        self.hold = lambda: time.sleep(secs)


class Model(openai.OpenAIServer):
    """Each replica asks for a model of its own name."""

    def __init__(self, record, snares, seed):
        self._record, self._snares, self._seed = record, snares, seed
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()
        self._unassigned = []
        self._spoilers = {}
        super().__init__()

    def spoil(self, transport, steps):
        """The next message of `transport` gets these steps before it gets a proper one."""
        with self._lock:
            self._unassigned.append((transport, list(steps)))

    def has_spoiled_all(self):
        with self._lock:
            return not (self._unassigned or any(self._spoilers.values()))

    def next_step(self, body):
        if openai.chore_of(body):
            return super().next_step(body)
        call = _read_call(next(self._numbers), body)
        spoiler = self._spoiler_for(call.text)
        call.spoiled = spoiler is not None
        self._record.calls.append(call)

        def step(exchange):
            try:
                if not spoiler:
                    self._snares.pass_by("model", call.node, call.text)
                (spoiler or self._proper_step(call))(exchange)
            finally:
                call.ended = time.monotonic()

        return step

    def _spoiler_for(self, text):
        transport = self._record.messages[text].conversation.transport
        with self._lock:
            waiting = next((each for each in self._unassigned if each[0] == transport), None)
            if waiting and text not in self._spoilers:
                self._unassigned.remove(waiting)
                self._spoilers[text] = waiting[1]
            return self._spoilers[text].pop(0) if self._spoilers.get(text) else None

    def _proper_step(self, call):
        chance = random.Random(f"{self._seed} {call.text}")
        if chance.random() < SKILL_SHARE and not call.charge:
            return openai.call(("charge", {"text": call.text, "call": call.number}))
        delay = _Delay(SLOW_SECS if chance.random() < SLOW_SHARE else chance.uniform(0, 0.15))
        return openai.say(f"{call.text} answered", delay, f" by call {call.number}")


def _read_call(number, body):
    turns = []
    for message in body["messages"][1:]:
        if message["role"] == "user":
            turns.append([])
        turns[-1].append(message)
    *earlier, (asked, *steps) = turns
    # The first turn and the summary come before the recent turns, which the checker follows.
    gaps = [place for place, turn in enumerate(earlier) if "are left out here" in turn[0]["content"]]
    earlier = earlier[gaps[0] + 1 :] if gaps else earlier
    charge = None
    if steps:
        arguments = json.loads(steps[0]["tool_calls"][0]["function"]["arguments"])
        charge = (arguments["call"], steps[-1]["content"])
    return ModelCall(
        number=number,
        node=body["model"],
        text=asked["content"],
        history=[(turn[0]["content"], turn[-1]["content"]) for turn in earlier],
        charge=charge,
        conversations=set(MESSAGE.findall(json.dumps(body["messages"]))),
        began=time.monotonic(),
    )


class _Teller(socketserver.StreamRequestHandler):
    def handle(self):
        with suppress(ConnectionError):
            if line := self.rfile.readline():
                self._book(json.loads(line) | {"began": time.monotonic()})
                self.wfile.write(f"{CHARGED}\n".encode())

    def _book(self, fields):
        record, snares = self.server.record, self.server.snares
        if "step" in fields:
            record.stamps.append(Stamp(**fields))
            snares.pass_by("step", fields["node"], fields["run"])
        else:
            record.charges.append(Charge(**fields))
            snares.pass_by("skill", fields["node"], fields["text"])


class Bank(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, record, snares):
        super().__init__(("127.0.0.1", 0), _Teller)
        self.record, self.snares = record, snares
        self.port = self.server_address[1]
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class Telegram(TelegramServer):
    """Each replica's address for it ends in the replica's name."""

    def __init__(self, record, snares):
        # A replica that wakes from a pause cannot keep to a pace.
        super().__init__(chat_per_sec=None, group_per_min=None, overall_per_sec=None)
        self._record, self._snares = record, snares
        self._sent = set()
        self.drops_left = 0

    def answer(self, exchange):
        _, node, rest = exchange.path.split("/", 2)
        exchange.path = f"/{rest}"
        if not rest.endswith(("/sendMessage", "/editMessageText")):
            return super().answer(exchange)
        with self.lock:
            answer = super().answer(exchange)
            if not answer or answer[0] != 200:
                return answer
            shown = answer[1]["result"]
            send = Send(node, shown["chat"]["id"], shown["message_id"], shown["text"], time.monotonic())
            self._record.sends.append(send)
            # A resend is left alone, since a second doubt ends a delivery.
            first_answer = send.text not in self._sent and ANSWER.fullmatch(send.text)
            self._sent.add(send.text)
            if first_answer and self.drops_left:
                self.drops_left -= 1
                send.dropped = True
        if first_answer and not send.dropped:
            self._snares.pass_by("send", node, first_answer["message"])
        send.ended = time.monotonic()
        return None if send.dropped else answer
