"""A web site on loopback that records what reaches it, and answers as a test tells it to."""

import base64
import hashlib
import json
import secrets
import ssl
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from websockets.frames import Opcode
from websockets.protocol import Protocol, Side


@dataclass
class Seen:
    method: str
    target: str
    headers: Message
    body: bytes
    messages: list = field(default_factory=list)

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))


def reply(body="", kind="text/html; charset=utf-8", status=200, headers=None):
    if isinstance(body, dict):
        body, kind = json.dumps(body), "application/json"
    data = body.encode() if isinstance(body, str) else body

    def answer(exchange):
        exchange.begin(status, {"Content-Type": kind, "Content-Length": len(data), **(headers or {})})
        if exchange.command != "HEAD":
            exchange.wfile.write(data)

    return answer


def redirect(location, status=302):
    return reply(status=status, headers={"Location": location})


def hang_up(exchange):
    exchange.close_connection = True


def never_end(exchange):
    exchange.begin(200, {"Content-Type": "text/plain", "Connection": "close"})
    while not exchange.server.closing.wait(0.05):
        exchange.wfile.write(b".")


def echo_socket(exchange):
    key = exchange.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
    accept = base64.b64encode(hashlib.sha1(key.encode()).digest()).decode()
    exchange.begin(101, {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Accept": accept})
    socket = Protocol(Side.SERVER)
    while data := exchange.rfile.read1():
        socket.receive_data(data)
        for frame in socket.events_received():
            if frame.opcode is Opcode.TEXT:
                exchange.seen.messages.append(bytes(frame.data).decode())
                socket.send_text(b"echo " + frame.data)
        exchange.wfile.write(b"".join(socket.data_to_send()))
    exchange.close_connection = True


def make_certificate(file):
    """For `localhost`, with its key. A client trusts it through SSL_CERT_FILE."""
    key = ec.generate_private_key(ec.SECP256R1())
    name, now, day = x509.Name.from_rfc4514_string("CN=localhost"), datetime.now(UTC), timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    file.write_bytes(private + certificate.public_bytes(Encoding.PEM))
    return file


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections += 1
        with suppress(OSError):
            super().handle()

    def answer(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.seen = Seen(self.command, self.path, self.headers, body)
        self.server.seen.append(self.seen)
        self.server.answer_to(self.seen)(self)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = do_OPTIONS = answer  # noqa: N815

    def begin(self, status, headers):
        self.send_response(status)
        for name, values in headers.items():
            for value in values if isinstance(values, list) else [values]:
                self.send_header(name, value)
        self.end_headers()

    def log_message(self, *args):
        pass


class WebSite(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, certificate=None):
        super().__init__(("127.0.0.1", 0), _Exchange)
        self.host = f"{'localhost' if certificate else '127.0.0.1'}:{self.server_port}"
        self.url = f"{'https' if certificate else 'http'}://{self.host}"
        self.seen, self.connections, self.closing = [], 0, threading.Event()
        self._answers = {}
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificate)
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def serve(self, answer, path=None):
        """Returns the URL at which `answer` is now given."""
        path = path or f"/{secrets.token_hex(4)}"
        self._answers[path] = answer
        return self.url + path

    def answer_to(self, seen):
        return self._answers.get(seen.path, reply("Not found", status=404))

    def requests(self, url):
        return [seen for seen in self.seen if seen.path == urlsplit(url).path]
