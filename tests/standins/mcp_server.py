"""The stand-in's tools over Streamable HTTP, with sessions, behind a fixed token or an OAuth server."""

import json
import secrets
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.standins.mcp_tools import VERSION, Tools, text


class JsonExchange(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def body(self):
        return self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def reply(self, status, payload=None, headers=None):
        self.begin(status, {"Content-Type": "application/json", **(headers or {})})
        self.wfile.write(b"" if payload is None else json.dumps(payload).encode())

    def log_message(self, *args):
        pass


class LoopbackServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, exchange):
        super().__init__(("127.0.0.1", 0), exchange)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Exchange(JsonExchange):
    def do_GET(self):
        server = self.server
        if server.oauth and self.path == "/.well-known/oauth-protected-resource/mcp":
            metadata = {"authorization_servers": [server.oauth.origin], "scopes_supported": ["tools"]}
            self.reply(200, {"resource": server.url, **metadata})
        elif self._admitted() and self._in_session():
            self.begin(200, {"Content-Type": "text/event-stream"})
            server.listeners.append(self)
            server.closing.wait(90)

    def do_DELETE(self):
        if self._admitted() and self._in_session():
            self.server.sessions.discard(self.headers["Mcp-Session-Id"])
            self.reply(200)

    def do_POST(self):
        request, server = json.loads(self.body()), self.server
        if not self._admitted():
            return
        if request.get("method") == "tools/call":
            server.before_a_call()
        if "text/event-stream" not in self.headers["Accept"]:
            self.reply(406)
        elif request.get("method") == "initialize":
            server.sessions.add(session := secrets.token_hex(8))
            self.reply(200, server.tools.answer(request), {"Mcp-Session-Id": session})
        elif self._in_session():
            self._answer(request)

    def _answer(self, request):
        self.server.tools.caller.headers = self.headers
        reply = self.server.tools.answer(request)
        if "id" not in request or "method" not in request:
            self.server.takes_answers.wait(20)
            self.reply(202)
        elif self.server.restarts_in_mid_call and request["method"] == "tools/call":
            self.server.sessions.clear()
            self.begin(200, {"Content-Type": "text/event-stream"})
            self.wfile.write(b"id: 1\nretry: 10\ndata:\n\n")
        elif request.get("params", {}).get("name") == "hang_up":
            self.close_connection = True
        elif reply is None:
            self.server.closing.wait(90)
        elif self.server.streams:
            self.begin(200, {"Content-Type": "text/event-stream"})
            self.event(reply)
        else:
            self.reply(self.server.error_status if "error" in reply else 200, reply)

    def event(self, message):
        self.wfile.write(f"event: message\ndata: {json.dumps(message)}\n\n".encode())

    def _admitted(self):
        server, token = self.server, self.headers.get("Authorization", "").removeprefix("Bearer ")
        server.tokens_seen.append(token)
        if server.instead:
            self.reply(server.instead[0], None, server.instead[1])
        elif self.path != "/mcp":
            self.reply(404)
        elif server.oauth and not server.oauth.accepts(token, server.url):
            address = f"{server.origin}/.well-known/oauth-protected-resource/mcp"
            self.reply(401, None, {"WWW-Authenticate": f'Bearer resource_metadata="{address}"'})
        elif server.token and token != server.token:
            self.reply(401)
        else:
            return True
        return False

    def _in_session(self):
        session = self.headers["Mcp-Session-Id"]
        if session and session not in self.server.sessions:
            self.reply(404)
        elif not session or self.headers.get("Mcp-Protocol-Version", VERSION) != VERSION:
            error = {"code": -32000, "message": "Bad Request: Server not initialized"}
            self.reply(400, {"jsonrpc": "2.0", "id": None, "error": error})
        else:
            return True
        return False


class _WebTools(Tools):
    caller = threading.local()

    def do_about(self):
        return text(json.dumps({name.lower(): value for name, value in self.caller.headers.items()}))


class McpServer(LoopbackServer):
    """`instead` is a status and headers with which to answer everything. With `streams` it replies by SSE."""

    def __init__(self, token=None, oauth=None):
        self.token = token
        self.oauth = oauth
        self.streams = self.restarts_in_mid_call = False
        self.instead = None
        self.error_status = 200
        self.takes_answers = threading.Event()
        self.takes_answers.set()
        self.sessions = set()
        self.listeners = []
        self.tokens_seen = []
        self.tools = _WebTools(self._tell_all)
        super().__init__(_Exchange)
        self.url = f"{self.origin}/mcp"

    def before_a_call(self):
        pass

    def _tell_all(self, message):
        for listener in self.listeners:
            with suppress(OSError, ValueError):
                listener.event(message)
