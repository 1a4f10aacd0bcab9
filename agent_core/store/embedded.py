"""A real Redis, run as a child for the processes that share one home. Every method blocks.

Three file locks, which the kernel drops when a process dies, say who is alive:
`users.lock` is shared by the users, `server.lock` is held by the server, and `change.lock`
lets one user at a time join, leave, start or stop.
"""

import fcntl
import hashlib
import os
import re
import shutil
import stat
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import IO
from urllib.parse import quote

import redis

from agent_core.errors import SetupError
from agent_core.store.programs import exclusively, install_program

MAX_SOCKET_PATH_BYTES = 100
START_TIMEOUT_SECS = 300
STOP_TIMEOUT_SECS = 10
POLL_SECS = 0.01


def find_redis_server() -> Path:
    if on_path := shutil.which("redis-server"):
        banner = subprocess.run([on_path, "--version"], capture_output=True, text=True, timeout=10).stdout
        if (version := re.match(r"Redis server v=(\d+)", banner)) and int(version[1]) >= 8:
            return Path(on_path).absolute()
    try:
        return install_program("redis-server", "redis-server>=8")
    except SetupError as error:
        raise SetupError(f"{error}\nPut redis-server 8 or later on PATH, or set redis.url.") from None


class EmbeddedRedis:
    def __init__(self, home: Path) -> None:
        self._folder = home / "redis"
        self._socket = self._folder / "redis.sock"
        if len(bytes(self._socket)) > MAX_SOCKET_PATH_BYTES:
            # Not TMPDIR: every user of the home must arrive at the same path.
            digest = hashlib.sha256(bytes(home)).hexdigest()[:16]
            self._socket = Path(f"/tmp/laneway-{os.getuid()}-{digest}/redis.sock")
        self._membership: IO[str] | None = None
        self._child: subprocess.Popen[bytes] | None = None
        self.url = f"unix://{quote(str(self._socket))}"

    def join(self) -> None:
        self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _make_private(self._folder)
        with exclusively(self._folder / "change.lock"):
            self._membership = (self._folder / "users.lock").open("a")
            fcntl.flock(self._membership, fcntl.LOCK_SH)
        self.revive()

    def revive(self) -> None:
        """Start the server unless it runs, and wait while it loads its data."""
        with exclusively(self._folder / "change.lock"):
            if self._membership is None:
                return
            if not self._running():
                self._start()
            self._wait_until_loaded()

    def leave(self) -> None:
        if self._membership is None:
            return
        with exclusively(self._folder / "change.lock"):
            self._membership.close()
            self._membership = None
            if not _is_held(self._folder / "users.lock"):
                self._stop()
                self._wait_until_stopped()

    def _running(self) -> bool:
        if self._child:
            self._child.poll()
        return _is_held(self._folder / "server.lock")

    def _client(self) -> redis.Redis:
        return redis.Redis.from_url(self.url, socket_timeout=2, retry=None, protocol=2)

    def _start(self) -> None:
        _make_private(self._socket.parent)
        settings = {
            "port": "0",
            "unixsocket": str(self._socket),
            "unixsocketperm": "600",
            "appendonly": "yes",
            "appendfsync": "always",
            "save": "",
        }
        options = [part for name, value in settings.items() for part in (f"--{name}", value)]
        command = [str(find_redis_server()), *options]
        with (self._folder / "server.lock").open("a") as lock, (self._folder / "redis.log").open("w") as log:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self._child = subprocess.Popen(
                command,
                cwd=self._folder,
                env={},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[lock.fileno()],
                # Ctrl-C must reach the gateway alone, which needs Redis while it drains.
                start_new_session=True,
            )

    def _wait_until_loaded(self) -> None:
        began = time.monotonic()
        patience = STOP_TIMEOUT_SECS
        with self._client() as client:
            while self._running() and time.monotonic() - began < patience:
                try:
                    client.ping()
                    return
                except redis.BusyLoadingError:
                    patience = START_TIMEOUT_SECS
                except redis.RedisError:
                    pass
                time.sleep(POLL_SECS)
        log = self._folder / "redis.log"
        last_lines = "\n".join(log.read_text(errors="replace").splitlines()[-3:])
        raise SetupError(f"The embedded Redis did not come up. The end of {log}:\n{last_lines}")

    def _stop(self) -> None:
        with suppress(redis.RedisError), self._client() as client:
            client.shutdown()

    def _wait_until_stopped(self) -> None:
        deadline = time.monotonic() + STOP_TIMEOUT_SECS
        while self._running() and time.monotonic() < deadline:
            time.sleep(POLL_SECS)
        if self._child:
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(timeout=1)


def _is_held(lock_file: Path) -> bool:
    with lock_file.open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def _make_private(folder: Path) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or not stat.S_ISDIR(status.st_mode):
        raise SetupError(f"{folder} must be a folder that belongs to the user who runs Laneway.")
    folder.chmod(0o700)
