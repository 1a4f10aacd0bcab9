"""git's own HTTP backend on loopback, for the repositories in one folder."""

import os
import subprocess
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Exchange(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.server.silent:
            self.rfile.read()
            self.server.hung_up.set()
        elif (login := self.server.login) and (
            self.headers["Authorization"] != f"Basic {b64encode(login.encode()).decode()}"
        ):
            self.wfile.write(b'HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
        else:
            self._run_backend()

    def do_POST(self):
        self.do_GET()

    def _run_backend(self):
        path, _, query = self.path.partition("?")
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = subprocess.run(["git", "http-backend"], input=body, env=variables, capture_output=True).stdout
        status = reply.split()[1] if reply.startswith(b"Status:") else b"200"
        self.wfile.write(b"HTTP/1.0 %s -\r\n%s" % (status, reply))


class GitServer(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Exchange)
        self.folder = folder
        self.host = f"127.0.0.1:{self.server_port}"
        self.login = None
        self.silent = False
        self.hung_up = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()
