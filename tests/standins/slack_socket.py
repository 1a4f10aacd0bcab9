"""Slack's end of Socket Mode. What was not acknowledged comes again on the next socket."""

import json
import secrets
import threading
import uuid
from contextlib import suppress

from websockets.exceptions import ConnectionClosed
from websockets.protocol import State
from websockets.sync.server import serve


class Sockets:
    def __init__(self, refusals):
        self.issued = []
        self.opened = []
        self.unacknowledged = {}
        self.answers = {}  # each acknowledgement's payload, by envelope
        self.refusing = False
        self._refusals = refusals
        self._tickets = set()
        self._lock = threading.RLock()
        self._server = serve(self._serve, "127.0.0.1", 0, process_request=self._admit, close_timeout=0.1)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self):
        self._server.shutdown()
        for each in self.opened:
            each.close()

    def new_url(self):
        self.issued.append(ticket := secrets.token_hex(16))
        self._tickets.add(ticket)
        return f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}/link/?ticket={ticket}"

    def open_now(self):
        return [each for each in self.opened if each.state is State.OPEN]

    def push(self, payload):
        """Gives the envelope's id."""
        kinds = {"block_actions": "interactive", None: "slash_commands"}
        kind = kinds.get(payload.get("type"), "events_api")
        envelope = {"envelope_id": str(uuid.uuid4()), "type": kind, "payload": payload}
        envelope["accepts_response_payload"] = kind == "slash_commands"
        with self._lock:
            self.unacknowledged[envelope["envelope_id"]] = envelope
            self.send(json.dumps(envelope))
        return envelope["envelope_id"]

    def send(self, frame):
        for each in self.open_now()[-1:]:
            with suppress(ConnectionClosed):
                each.send(frame)

    def disconnect(self, reason):
        self.send(json.dumps({"type": "disconnect", "reason": reason}))

    def go_deaf(self):
        """The socket stays open, and nothing that is sent on it arrives, pings included."""
        [connection] = self.open_now()
        connection.protocol.receive_data = lambda data: None

    def _admit(self, connection, request):
        ticket = request.path.partition("ticket=")[2]
        is_fresh = ticket in self._tickets
        self._tickets.discard(ticket)
        if not is_fresh:
            self._refusals.append("a socket's ticket was used twice")
        if self.open_now():
            self._refusals.append("a second socket was opened, and would get some of the events")
        return None if is_fresh and not self.refusing else connection.respond(401, "Unauthorized")

    def _serve(self, connection):
        with suppress(ConnectionClosed):
            with self._lock:
                self.opened.append(connection)
                connection.send(json.dumps({"type": "hello", "num_connections": len(self.open_now())}))
                for envelope in self.unacknowledged.values():
                    connection.send(json.dumps(envelope | {"retry_attempt": 1, "retry_reason": "timeout"}))
            for frame in map(json.loads, connection):
                with self._lock:
                    self.answers[frame["envelope_id"]] = frame.get("payload")
                    envelope = self.unacknowledged.pop(frame["envelope_id"], None)
                if not envelope or ("payload" in frame and not envelope["accepts_response_payload"]):
                    self._refusals.append(f"an acknowledgement that nothing asked for: {frame}")
