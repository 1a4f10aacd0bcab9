"""As much of Docker's Engine API as `docker run` and `docker rm` use, on a Unix socket. It runs nothing."""

import json
import struct
import threading
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingUnixStreamServer
from urllib.parse import parse_qs, urlsplit

IMAGE = "tools:1"
ID = "c" * 64


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_HEAD(self):
        self._answer(200)

    def do_POST(self):
        engine, url = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        match url.path.rpartition("/")[2]:
            case "create" if json.loads(body)["Image"] != IMAGE:
                self._answer(404, {"message": f"No such image: {json.loads(body)['Image']}"})
            case "create":
                engine.name, engine.container = parse_qs(url.query)["name"][0], json.loads(body)
                self._answer(201, {"Id": ID, "Warnings": []})
            case "attach":
                self._begin(101, {"Connection": "Upgrade", "Upgrade": "tcp"})
                engine.ended.wait(60)
                self._end(struct.pack(">BxxxI", 1, len(engine.output)) + engine.output)
            case "wait":
                self._begin(200, {"Connection": "close"})
                engine.ended.wait(60)
                self._end(json.dumps({"StatusCode": engine.exit_code}).encode())
            case "start":
                self._answer(204)
                engine.started.set()
            case _:
                self._answer(404, {"message": "page not found"})

    def do_DELETE(self):
        engine, url = self.server, urlsplit(self.path)
        if url.path.rpartition("/")[2] not in (engine.name, ID):
            self._answer(404, {"message": "No such container"})
        elif not engine.ended.is_set() and "force" not in parse_qs(url.query):
            self._answer(409, {"message": "container is running"})
        else:
            engine.removed.set()
            self._answer(204)

    def _answer(self, status, payload=None):
        body = json.dumps(payload).encode() if payload else b""
        self._begin(status, {"Content-Length": len(body), "Content-Type": "application/json"})
        self.wfile.write(body)

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in ({"Api-Version": "1.47", "Ostype": "linux"} | headers).items():
            self.send_header(name, value)
        self.end_headers()

    def _end(self, data):
        self.close_connection = True
        if not self.server.removed.is_set():
            self.wfile.write(data)

    def log_message(self, *args):
        pass


class DockerEngine(ThreadingUnixStreamServer):
    daemon_threads = True

    def __init__(self, socket_file):
        super().__init__(str(socket_file), _Exchange)
        self.name = self.container = None
        self.output, self.exit_code = b"", 0
        self.started, self.ended, self.removed = threading.Event(), threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *exception):
        self.ended.set()
        self.shutdown()
        self.server_close()
