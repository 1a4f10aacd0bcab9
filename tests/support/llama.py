"""A real OpenAI-compatible model server: llama.cpp with a tiny model."""

import http.client
import os
import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path

from agent_core.local_model.program import SPEC
from agent_core.store.programs import install_program
from tests.support.waiting import free_port

TEMPLATE = Path(__file__).with_name("llama_template.jinja")
HOST = "127.0.0.1"
CONTEXT_TOKENS = 4096
MAX_OUTPUT_TOKENS = 96
START_TIMEOUT_SECS = 60
STOP_TIMEOUT_SECS = 10
# For `serve --local-model`: the same as the options below.
TUNING = {
    "LLAMA_ARG_CHAT_TEMPLATE_FILE": str(TEMPLATE),
    "LLAMA_ARG_FLASH_ATTN": "off",
    **dict.fromkeys(["LLAMA_ARG_CACHE_TYPE_K", "LLAMA_ARG_CACHE_TYPE_V"], "f32"),
    **dict.fromkeys(["LLAMA_ARG_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
}


@contextmanager
def llama_server(log_file):
    """Yields the base URL. The first use downloads the program and the model."""
    port = free_port()
    with log_file.open("wb") as log:
        process = subprocess.Popen(
            _command(port), env=_environment(), stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
    try:
        _wait_until_healthy(process, port, log_file)
        yield f"http://{HOST}:{port}/v1"
    finally:
        _stop(process)


def _command(port):
    # Imported late, because quick runs collect the slow tests without the converter's dependencies.
    from tests.support.gguf_model import gguf_model

    return [
        install_program("llama-server", SPEC),
        *("--model", gguf_model()),
        *("--host", HOST, "--port", str(port)),
        *("--jinja", "--chat-template-file", TEMPLATE),
        *("--threads", "1", "--parallel", "1"),
        *("--ctx-size", str(CONTEXT_TOKENS), "--n-predict", str(MAX_OUTPUT_TOKENS)),
        *("--temp", "0"),
        # A float16 attention cache is several times slower in this build, and rounds more.
        *("--flash-attn", "off", "--cache-type-k", "f32", "--cache-type-v", "f32"),
    ]


def _environment():
    # The server reads options and an API key from LLAMA_* variables; BLAS has threads of its own.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("LLAMA_")}
    return inherited | {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


def _wait_until_healthy(process, port, log_file):
    deadline = time.monotonic() + START_TIMEOUT_SECS
    while process.poll() is None and time.monotonic() < deadline:
        if _is_healthy(port):
            return
        time.sleep(0.1)
    outcome = "was not healthy in time" if process.returncode is None else f"exited with {process.returncode}"
    raise RuntimeError(f"llama-server {outcome}:\n{log_file.read_text(errors='replace')[-2000:]}")


def _is_healthy(port):
    try:
        with closing(http.client.HTTPConnection(HOST, port, timeout=2)) as connection:
            connection.request("GET", "/health")
            with connection.getresponse() as response:
                return response.status == 200
    except (OSError, http.client.HTTPException):
        return False


def _stop(process):
    process.terminate()
    try:
        process.wait(STOP_TIMEOUT_SECS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
