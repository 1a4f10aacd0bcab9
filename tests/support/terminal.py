"""Runs a command on a pseudo-terminal, and reads its screen as a person would see it."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time
from contextlib import suppress

import pyte

ENTER, TAB, ESCAPE, UP, DOWN, CTRL_C, CTRL_D = "\r", "\t", "\x1b", "\x1b[A", "\x1b[B", "\x03", "\x04"
DEADLINE_SECS = 45
# Ctrl-C is a signal only on a controlling terminal. A preexec_fn is not safe beside the tests' threads.
TAKE_TERMINAL = (
    "import fcntl, os, signal, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0);"
    "signal.signal(signal.SIGINT, signal.SIG_DFL); os.execvp(sys.argv[1], sys.argv[1:])"
)


class Terminal:
    """`with Terminal([LANEWAY, "chat"], site.environment()) as terminal:`, then `expect`, `type`, `wait`."""

    def __init__(self, command, environment, rows=30, columns=100):
        self.raw = b""
        self._screen = pyte.HistoryScreen(columns, rows, history=10_000)
        # Programs ask where the cursor is.
        self._screen.write_process_input = self.type
        self._stream = pyte.ByteStream(self._screen)
        self._keyboard, device = pty.openpty()
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        inherited = {name: value for name, value in environment.items() if name not in ("COLUMNS", "LINES")}
        try:
            self.process = subprocess.Popen(
                [sys.executable, "-ISc", TAKE_TERMINAL, *map(str, command)],
                env=inherited | {"TERM": "xterm-256color", "PYTHONUTF8": "1"},
                stdin=device,
                stdout=device,
                stderr=device,
                start_new_session=True,
            )
        finally:
            os.close(device)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        with suppress(AssertionError):
            self.wait(20)
        self.process.kill()
        self.process.wait()
        os.close(self._keyboard)

    @property
    def screen(self):
        return "\n".join(line.rstrip() for line in self._screen.display).rstrip()

    @property
    def text(self):
        """What has scrolled away, and then the screen."""
        columns = range(self._screen.columns)
        gone = ("".join(line[x].data for x in columns).rstrip() for line in self._screen.history.top)
        return "\n".join([*gone, self.screen])

    def type(self, keys):
        with suppress(OSError):  # It has ended, which the next `expect` reports with the screen.
            os.write(self._keyboard, keys.encode())

    def enter(self, line=""):
        self.type(line + ENTER)

    def paste(self, text):
        self.type(f"\x1b[200~{text}\x1b[201~")

    def expect(self, text, times=1):
        """Waits until `text` is shown, or has scrolled away, that many times."""
        self.until(lambda: self.text.count(text) >= times, f"{text!r} {times} time(s)")

    def until(self, holds, what="the condition", secs=DEADLINE_SECS):
        deadline = time.monotonic() + secs
        while not holds():
            ended = self.process.poll() is not None
            if (not self._read() and ended) or time.monotonic() > deadline:
                assert holds(), f"Waited for {what}. Exit status: {self.process.poll()}.\n{self.text}"

    def wait(self, secs=DEADLINE_SECS):
        """The exit status, once all that the command wrote is on the screen."""
        self.until(lambda: self.process.poll() is not None, "the end", secs)
        while self._read():
            pass
        return self.process.returncode

    def _read(self):
        if not select.select([self._keyboard], [], [], 0.05)[0]:
            return False
        try:
            written = os.read(self._keyboard, 1 << 16)
        except OSError:  # Linux's way of saying that the other side has closed.
            time.sleep(0.01)
            return False
        self.raw += written
        self._stream.feed(written)
        return bool(written)
