"""Starts `laneway` as a fork of a process that has done its imports, which are most of a start's time.

It is still a process of its own, with its own id, environment and signals.
"""

import atexit
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from multiprocessing import forkserver
from pathlib import Path

from gateway.cli.main import SECTIONS

CONTEXT = multiprocessing.get_context("forkserver")
# Laneway and its tests' plugins read these as they run.
READ_LATE = ("LANEWAY_", "PYTEST_", "FAULTS_", "GITHUB_")
READ_LATE += ("OPENAI_", "OPENROUTER_", "ANTHROPIC_", "GEMINI_", "OLLAMA_")
_ambient = None


def begin():
    """Until this is called, as in the benchmark, every start is an ordinary one."""
    global _ambient
    _ambient = dict(os.environ)
    libraries = ["genai_prices.data", "jinja2.sandbox", "jsonschema", "markdown_it", "yaml", "rich.table"]
    commands = [entry.module for section in SECTIONS.values() for entry in section]
    CONTEXT.set_forkserver_preload([__name__, *commands, "gateway.server", "gateway.mcp.server", *libraries])
    forkserver.ensure_running()


def can_fork(environment):
    """Python and the libraries have read their own variables already."""
    theirs = (name for name in environment if not name.startswith(READ_LATE))
    return _ambient is not None and all(environment[name] == _ambient.get(name) for name in theirs)


class Fork:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, command, environment, log_file):
        self.args = list(map(str, command))
        Path(log_file).write_text("")
        reader, writer = CONTEXT.Pipe(duplex=False)
        with reader, writer:
            self._process = CONTEXT.Process(target=_main, args=(self.args, environment, writer, log_file))
            self._process.start()
            self.stdout = os.fdopen(os.dup(reader.fileno()))
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def run(command, environment):
    with tempfile.NamedTemporaryFile("r") as errors:
        fork = Fork(command, environment, errors.name)
        try:
            with fork.stdout:
                output = fork.stdout.read()
            return subprocess.CompletedProcess(command, fork.wait(), output, errors.read())
        finally:
            fork.kill()


def _main(arguments, environment, output, log_file):
    from gateway.__main__ import main

    with output, Path(log_file).open("a") as log:
        os.dup2(output.fileno(), 1)
        os.dup2(log.fileno(), 2)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = arguments
    try:
        main()
    finally:
        # A fork skips these, and the log's last lines with them.
        atexit._run_exitfuncs()
