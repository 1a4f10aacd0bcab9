"""Structured logs on standard error. Every line, a library's too, passes the redactor."""

import atexit
import logging
import os
import queue
import sys
import threading
import time
from contextlib import suppress
from typing import Literal

import structlog
from pydantic import Field
from structlog.typing import Processor

from agent_core.config.section import Section
from agent_core.safety.redaction import Redactor

MAX_PENDING_LINES = 10_000
GATHER_SECS = 0.02


class LogSettings(Section):
    level: Literal["debug", "info", "warning", "error"] = Field(
        "info", description="The least severe lines that are written. `debug` adds refusals."
    )
    format: Literal["auto", "json", "text"] = Field(
        "auto", description="`auto` is `text` on a terminal and `json` elsewhere."
    )


class _Sink:
    """Writes from a thread, so that a stalled reader of the log costs lines and never the event loop."""

    def __init__(self, redact: Redactor) -> None:
        self._redact = redact
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._writer = threading.Thread(target=self._write, name="log", daemon=True)
        self._writer.start()
        atexit.register(self._flush)

    def msg(self, line: str) -> None:
        if self._lines.qsize() < MAX_PENDING_LINES:
            self._lines.put(line)

    debug = info = warning = error = critical = msg

    def _write(self) -> None:
        while True:
            lines = [self._lines.get(), *(self._lines.get() for _ in range(self._lines.qsize()))]
            text = "".join(line + "\n" for line in lines if line is not None)
            pending = self._redact(text).encode(errors="backslashreplace")
            with suppress(OSError):
                while pending:
                    pending = pending[os.write(2, pending) :]
            if None in lines:
                return
            # Waking this thread for each line would cost a busy replica a tenth of its CPU.
            time.sleep(GATHER_SECS)

    def _flush(self) -> None:
        self._lines.put(None)
        self._writer.join(timeout=1)


class _LibraryHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        level = min(record.levelno // 10 * 10, logging.CRITICAL)
        fields = {"logger": record.name, "message": record.getMessage(), "exc_info": record.exc_info}
        structlog.get_logger().log(level, "library_message", **fields)


def configure_logs(settings: LogSettings, redact: Redactor) -> None:
    terminal = sys.stderr.isatty()
    render: Processor = structlog.processors.JSONRenderer(ensure_ascii=False)
    if settings.format == "text" or (settings.format == "auto" and terminal):
        render = structlog.dev.ConsoleRenderer(
            colors=terminal, exception_formatter=structlog.dev.plain_traceback
        )
    sink = _Sink(redact)
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.format_exc_info,
            render,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(settings.level),
        logger_factory=lambda *_: sink,
        cache_logger_on_first_use=True,
    )
    # Below warnings, libraries log addresses and headers, and a WebSocket's address may hold a token.
    logging.basicConfig(level=logging.WARNING, handlers=[_LibraryHandler()], force=True)
    logging.getLogger("laneway_plugins").setLevel(settings.level.upper())
    logging.captureWarnings(True)
