"""Discord's Gateway: sessions that outlive their connections, and keep events to replay."""

import json
import logging
import secrets
import threading
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import parse_qs, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, RECONNECT, INVALID_SESSION, HELLO, ACK = 0, 1, 2, 6, 7, 9, 10, 11
GUILD_MESSAGES, DIRECT_MESSAGES = 1 << 9, 1 << 12
PRIVILEGED = 1 << 1 | 1 << 8 | 1 << 15
QUIET = logging.Logger("discord stand-in", logging.CRITICAL)


class Link:
    def __init__(self, socket):
        self.socket = socket
        self.session = None
        self.answers_heartbeats = True
        self.query = parse_qs(urlsplit(socket.request.path).query)
        self._zlib = zlib.compressobj() if self.query.get("compress") == ["zlib-stream"] else None

    def send(self, op, data=None, name=None, sequence=None):
        text = json.dumps({"op": op, "d": data, "t": name, "s": sequence})
        if self._zlib:
            text = self._zlib.compress(text.encode()) + self._zlib.flush(zlib.Z_SYNC_FLUSH)
        with suppress(ConnectionClosed):
            self.socket.send(text)


@dataclass
class Session:
    intents: int
    link: Link | None
    sequence: int = 0
    kept: list = field(default_factory=list)

    def dispatch(self, name, data):
        self.sequence += 1
        self.kept.append((data, name, self.sequence))
        if self.link:
            self.link.send(DISPATCH, *self.kept[-1])


class GatewayServer:
    def __init__(self, api):
        self.api = api
        self.heartbeat_secs = 41.25
        self.reachable = True
        # Whether the address that READY gives for resuming works.
        self.takes_resumes = True
        # A close code with which to answer every identify.
        self.rejects = None
        self.identifies, self.resumes, self.connections = [], [], 0
        self.sessions = {}
        self._lock = threading.RLock()
        self._server = serve(
            self._serve, "127.0.0.1", 0, process_request=self._admit, close_timeout=1, logger=QUIET
        )
        self.url = f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}"

    def start(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def stop(self):
        self._server.shutdown()

    @property
    def link(self):
        """The connection that events now go to."""
        with self._lock:
            return next((each.link for each in reversed(self.sessions.values()) if each.link), None)

    def push(self, name, data):
        """With no session, it is lost."""
        with self._lock:
            for session in self.sessions.values():
                if not name.startswith("MESSAGE"):
                    session.dispatch(name, data)
                elif session.intents & (GUILD_MESSAGES if "guild_id" in data else DIRECT_MESSAGES):
                    session.dispatch(name, self._without_privilege(data))

    def tell(self, op, data=None):
        with self._lock:
            self.link.send(op, data)

    def _without_privilege(self, message):
        people = [message.get("author"), *message.get("mentions", [])]
        hidden = "guild_id" in message and self.api.bot not in people
        return message | {"content": "", "attachments": []} if hidden else message

    def _admit(self, socket, request):
        self.connections += 1
        gone = request.path.startswith("/resume") and not self.takes_resumes
        return None if self.reachable and not gone else socket.respond(503, "")

    def _serve(self, socket):
        link = Link(socket)
        if (link.query.get("v"), link.query.get("encoding")) != (["10"], ["json"]):
            return socket.close(4012)
        link.send(HELLO, {"heartbeat_interval": self.heartbeat_secs * 1000})
        with suppress(ConnectionClosed):
            for text in socket:
                with self._lock:
                    close_code = self._hear(link, **json.loads(text))
                if close_code:
                    socket.close(close_code)
        with self._lock:
            if (session := self.sessions.get(link.session)) and session.link is link:
                session.link = None
                if socket.close_code in (1000, 1001):
                    del self.sessions[link.session]
        return None

    def _hear(self, link, op, d):
        if op == HEARTBEAT:
            # Nothing promises that an event is kept once a heartbeat has named it.
            if session := self.sessions.get(link.session):
                session.kept = [each for each in session.kept if each[2] > (d or 0)]
            return link.send(ACK) if link.answers_heartbeats else None
        if op not in (IDENTIFY, RESUME):
            return 4001
        if link.session:
            return 4005
        (self.identifies if op == IDENTIFY else self.resumes).append(d)
        if d["token"] != self.api.token:
            return 4004
        return self._identify(link, d) if op == IDENTIFY else self._resume(link, d)

    def _identify(self, link, d):
        if self.rejects or d["intents"] & PRIVILEGED:
            return self.rejects or 4014
        link.session = secrets.token_hex(16)
        session = self.sessions[link.session] = Session(d["intents"], link)
        ready = {"v": 10, "user": self.api.bot, "guilds": [], "session_id": link.session}
        ready |= {"resume_gateway_url": f"{self.url}/resume", "application": {"id": self.api.application_id}}
        return session.dispatch("READY", ready)

    def _resume(self, link, d):
        if not (session := self.sessions.get(d["session_id"])):
            return link.send(INVALID_SESSION, False)
        if not isinstance(d["seq"], int) or d["seq"] > session.sequence:
            self.api.refusals.append(f"a resume from {d['seq']}")
            return 4007
        link.session, session.link = d["session_id"], link
        for event in session.kept:
            if event[2] > d["seq"]:
                link.send(DISPATCH, *event)
        return session.dispatch("RESUMED", {})
