"""A transcription endpoint that refuses what OpenAI refuses.

The transcript is the uploaded bytes after a leading b"OggS". `server.on(audio, reply, ...)` scripts the
replies to the next uploads of exactly those bytes.
"""

import email
import email.policy
import json
import threading
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

API_KEY = "sk-standin-transcribe-0123456789"
EXTENSIONS = ["flac", "m4a", "mp3", "mp4", "mpeg", "mpga", "ogg", "wav", "webm"]
HANG_UP = object()


@dataclass(frozen=True)
class Reply:
    payload: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Upload:
    model: str
    file_name: str
    audio: bytes


def voice(transcript):
    return b"OggS" + transcript.encode()


def fail(status, message="It went wrong.", code=None, headers=None):
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": code}
    return Reply({"error": error}, status, headers or {})


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        reply = self._reply_to(self.rfile.read(int(self.headers["Content-Length"])))
        if reply is HANG_UP:
            self.close_connection = True
            return
        body = json.dumps(reply.payload).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

    def _reply_to(self, body):
        if self.path != "/v1/audio/transcriptions":
            return fail(404, "Unknown URL.")
        if self.headers["Authorization"] != f"Bearer {API_KEY}":
            return fail(
                401, f"Incorrect API key provided: {self.headers['Authorization']}", "invalid_api_key"
            )
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        form = email.message_from_bytes(head + body, policy=email.policy.HTTP)
        parts = {part.get_param("name", header="Content-Disposition"): part for part in form.iter_parts()}
        for name in ("model", "file"):
            if name not in parts:
                return fail(400, f"you must provide a {name} parameter")
        file = parts["file"]
        upload = Upload(parts["model"].get_payload(), file.get_filename(""), file.get_payload(decode=True))
        if upload.file_name.partition(".")[2].rpartition(".")[2] not in EXTENSIONS:
            return fail(400, f"Invalid file format. Supported formats: {EXTENSIONS}")
        return self.server.next_reply(upload)

    def log_message(self, *args):
        pass


class TranscriptionServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Exchange)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.uploads = []
        self._scripts = defaultdict(deque)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def on(self, audio, *replies):
        self._scripts[audio] = deque(replies)

    def next_reply(self, upload):
        self.uploads.append(upload)
        if script := self._scripts[upload.audio]:
            return script.popleft()
        if not upload.audio.startswith(b"OggS"):
            return fail(400, "Audio file might be corrupted or unsupported", "invalid_value")
        return Reply({"text": upload.audio.removeprefix(b"OggS").decode(errors="replace")})
