"""What the chat platforms' stand-ins share: the record of calls and chats, scripted faults, and the pace."""

import json
import socket
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PASS = "pass"  # behave as usual, so that a fault can be aimed at a later call
DROP = "drop"  # take effect, then hang up without an answer
BAD_GATEWAY = "bad gateway"  # a proxy's HTML page; nothing takes effect

BAD_GATEWAY_PAGE = b"<html><head><title>502 Bad Gateway</title></head><body>nginx</body></html>"
JITTER_SECS = 0.25  # how much later than its successor a request may arrive on a busy machine


class Refusal(Exception):
    """An error answer. `bug` says that no correct client would have earned it."""

    def __init__(self, status, body, reason, *, bug=False, retry_after=0):
        super().__init__(reason)
        self.status, self.body, self.bug, self.retry_after = status, body, bug, retry_after


class Pause:
    """Holds a request, before it takes effect or `after`, until the test lets it go on."""

    def __init__(self, after=False):
        self.after = after
        self.discarded = False
        self._reached = threading.Event()
        self._released = threading.Event()

    def reached(self, secs=20):
        assert self._reached.wait(secs), "the platform was never called"

    def release(self):
        self._released.set()

    def discard(self):
        """Hangs up instead. A request held before it took effect never will."""
        self.discarded = True
        self.release()

    def hold(self):
        self._reached.set()
        return self._released.wait(60) and not self.discarded


@dataclass
class Call:
    method: str
    chat: int | str | None
    params: dict
    time: float = field(default_factory=time.monotonic)
    status: int | str | None = None  # None while open, and "dropped" if it got no answer
    answer: dict | bytes | None = field(default=None, repr=False)
    hung_up: Callable[[], bool] | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Shown:
    """A message from the bot, as a person sees it. `source` is the text as sent, with its markup."""

    id: int | str
    text: str
    source: str
    entities: list
    buttons: list = field(default_factory=list)  # of (label, data)
    thread: int | None = None
    reply_to: int | str | None = None
    preview: bool = False
    template: str | None = None
    edits: int = 0

    def marked(self, kind):
        return [each["text"] for each in self.entities if each["type"] == kind]


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        length = int(self.headers["Content-Length"] or 0)
        self.body = self.rfile.read(length)
        self.reply_headers = {}
        answer = self.server.answer(self) if len(self.body) == length else None
        if answer is None:
            self.close_connection = True
            return
        status, body = answer
        kind = "text/html" if body is BAD_GATEWAY_PAGE else "application/octet-stream"
        if isinstance(body, dict):
            kind, body = "application/json", json.dumps(body).encode()
        self.send_response(status)
        for name, value in ({"Content-Type": kind} | self.reply_headers).items():
            self.send_header(name, str(value))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_PUT = do_PATCH = do_POST  # noqa: N815 - the library's names

    def hung_up(self):
        try:
            return not self.connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        except OSError as error:
            return not isinstance(error, BlockingIOError)

    def log_message(self, *args):
        pass


class PlatformServer(ThreadingHTTPServer):
    """A platform supplies `methods` and `_key`, `_read`, `_admit`, `_perform` and `_throttled`."""

    request_queue_size = 1024

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Exchange)
        self.url = self.origin = f"http://127.0.0.1:{self.server_port}"
        self.refusals = []
        self.lock = threading.Condition()
        self._calls = []
        self._shown = defaultdict(dict)
        self._scripts = defaultdict(deque)
        self._bans = {}
        self._paid_until = defaultdict(float)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        self.refusals.append("a request broke the stand-in; the traceback is on stderr")
        super().handle_error(request, client_address)

    def reset(self):
        """Forgets what is not tied to one chat, and could so reach the next test."""
        with self.lock:
            for each in (self.refusals, self._calls, self._scripts, self._bans):
                each.clear()

    def calls(self, method=None, chat=None):
        assert method is None or method in self.methods, f"no such method: {method}"
        with self.lock:
            key = self._key(chat)
            return [
                each for each in self._calls if method in (None, each.method) and key in (None, each.chat)
            ]

    def shown(self, chat):
        with self.lock:
            return list(self._shown[self._key(chat)].values())

    def wait_for(self, chat, count=1, secs=15):
        with self.lock:
            enough = self.lock.wait_for(lambda: len(self.shown(chat)) >= count, secs)
            texts = [each.text for each in self.shown(chat)]
        assert enough, f"expected {count} messages but saw {texts}; refusals: {self.refusals}"
        return texts

    def on(self, method, chat, *faults):
        """Adds faults for the next calls of `method` to `chat`, or to any chat if that is None."""
        assert method in self.methods, f"no such method: {method}"
        with self.lock:
            self._scripts[method, self._key(chat)].extend(faults)

    def hold(self, method, chat, *, after=False, skip=0):
        pause = Pause(after)
        self.on(method, chat, *[PASS] * skip, pause)
        return pause

    def answer(self, exchange):
        """The status and body for a request, or None to hang up."""
        with self.lock:
            call = self._read(exchange)
            call.hung_up = exchange.hung_up
            self._calls.append(call)
        try:
            self._admit(exchange, call)
            answer = self._play(self._next_fault(call), call)
        except Refusal as refusal:
            answer = self._refuse(call, refusal)
        call.status, call.answer = answer or ("dropped", None)
        return answer

    def _refuse(self, call, refusal):
        if refusal.bug:
            self.refusals.append(f"{call.method} to {call.chat}: {refusal}")
        return refusal.status, refusal.body

    def _next_fault(self, call):
        with self.lock:
            cause, secs = self._bans.get(call.chat or call.method, (call, 0))
            if (waited := call.time - cause.time) < secs:
                refusal = self._throttled(secs - waited)
                # A call of another kind may have been on its way before the client heard of the ban.
                refusal.bug = call.method == cause.method or waited > JITTER_SECS
                raise refusal
            script = self._scripts.get((call.method, call.chat)) or self._scripts.get((call.method, None))
            fault = script.popleft() if script else PASS
            if isinstance(fault, Refusal) and fault.retry_after:
                self._bans[call.chat or call.method] = (call, fault.retry_after)
            return fault

    def _play(self, fault, call):
        if isinstance(fault, Refusal):
            return fault.status, fault.body
        if fault == BAD_GATEWAY:
            return 502, BAD_GATEWAY_PAGE
        if isinstance(fault, Pause) and not fault.after and not fault.hold():
            return None
        with self.lock:
            try:
                answer = 200, self._perform(call)
            except Refusal as refusal:
                answer = self._refuse(call, refusal)
            self.lock.notify_all()
        if isinstance(fault, Pause) and fault.after and not fault.hold():
            return None
        return None if fault == DROP else answer

    def _spend(self, call, budget, per_sec, burst):
        """Charges one call to a budget. If there is no room, returns the seconds until there is."""
        if per_sec is None:
            return 0
        paid_until = max(self._paid_until[budget], call.time)
        wait = paid_until - call.time - (burst - 1) / per_sec
        if wait > JITTER_SECS:
            return wait
        self._paid_until[budget] = paid_until + 1 / per_sec
        return 0
