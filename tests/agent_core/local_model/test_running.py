"""--local-model on real llama.cpp, with a tiny model."""

import json
import os
import pty
import signal
import subprocess
import termios
from contextlib import contextmanager, suppress

import psutil
import pytest

from agent_core.local_model.program import SPEC
from agent_core.local_model.source import DEFAULT_MODEL
from agent_core.store.programs import install_program
from gateway.onboarding.choices import Plan
from gateway.onboarding.config_file import ConfigFile
from gateway.onboarding.flags import Flags
from tests.standins.model_hub import ModelHub
from tests.support.deployment import LANEWAY, http_client, types_of
from tests.support.llama import TUNING
from tests.support.waiting import until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1000)]
DEFAULT_REPO, _, DEFAULT_QUANT = DEFAULT_MODEL.partition(":")
TUNED = {"providers.local.temperature": 0, "providers.local.max_tokens": 48}


@pytest.fixture(scope="module")
def gguf():
    from tests.support.gguf_model import gguf_model

    return gguf_model()


@pytest.fixture
def hub(gguf):
    with ModelHub({DEFAULT_REPO: {f"tiny-{DEFAULT_QUANT}.gguf": gguf, "tiny-Q2_K.gguf": gguf}}) as hub:
        yield hub


@pytest.fixture
def apart(hub, tmp_path):
    """Variables for an empty cache, the stand-in hub, and llama-server on PATH."""
    (programs := tmp_path / "bin").mkdir()
    (programs / "llama-server").symlink_to(install_program("llama-server", SPEC))
    return TUNING | {
        "HF_ENDPOINT": hub.url,
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "PATH": f"{programs}:{os.environ['PATH']}",
    }


def llama_of(process):
    with suppress(psutil.Error):
        for child in psutil.Process(process.pid).children(recursive=True):
            if "--model" in child.cmdline():
                return child
    return None


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@contextmanager
def serving(site, variables, *arguments, stderr=subprocess.PIPE):
    command = [LANEWAY, "serve", "--port", "0", "--json", "--local-model", *arguments]
    environment = site.environment(**variables)
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=stderr, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_file_is_served_in_private_restarted_and_kept_until_the_last_turn_ends(deploy, gguf, model):
    site = deploy(
        TUNED
        | {"agent.provider": "main", "lanes.shutdown_grace_secs": 120, "providers.local.max_retries": 10}
    )
    (site.home / "plugins/plugin.py").unlink()
    replica = site.start("--local-model", str(gguf), MY_SECRET="hush-hush", LLAMA_ARG_TOOLS="all", **TUNING)
    user = site.user(replica)
    replica.http.timeout = 300
    frames = list(user.stream("Remember that my locker code is 4471."))
    assert types_of(frames) == ["accepted", "tool_call", "tool_result", "done"]
    assert (frames[-1]["provider"], frames[-1]["cost_usd"]) == ("local", 0)

    llama = llama_of(replica.process)
    variables = llama.environ()
    key = variables["LLAMA_API_KEY"]
    assert not {"MY_SECRET", "LLAMA_ARG_TOOLS", "LANEWAY_HOME"} & variables.keys()
    assert key not in " ".join(llama.cmdline())
    [address] = [each.laddr for each in llama.net_connections() if each.status == psutil.CONN_LISTEN]
    assert address.ip == "127.0.0.1"
    with http_client(base_url=f"http://127.0.0.1:{address.port}") as http:
        assert http.post("/v1/chat/completions", json={"messages": []}).status_code == 401
        assert http.get("/", headers={"Authorization": f"Bearer {key}"}).status_code == 404

    llama.kill()
    stream = user.stream("What is my locker code?")
    assert next(each for each in stream if each["type"] == "chunk")
    llama = llama_of(replica.process)
    replica.process.terminate()
    assert "4471" in list(stream)[-1]["full_response"]
    assert replica.process.wait(60) == 0
    assert has_ended(llama)
    assert len(replica.log("local_model_down")) == len(replica.log("local_model_restarted")) == 1
    assert key not in replica.log_text()
    assert "knows no tools" not in replica.log_text()
    assert model.asked == []


def test_the_default_is_downloaded_and_its_server_dies_with_a_killed_gateway(deploy, hub, apart):
    site = deploy(TUNED, model=None)
    del apart["LLAMA_ARG_CHAT_TEMPLATE_FILE"]
    replica = site.start("--local-model", "--role", "all", **apart)
    assert hub.downloads == [f"tiny-{DEFAULT_QUANT}.gguf"]
    assert "knows no tools" in replica.log_text()
    # The model was trained on fewer tokens than are asked for.
    assert "a window of 8,192 tokens" in replica.log_text()
    llama = llama_of(replica.process)
    assert llama.cmdline()[0].startswith(apart["PATH"].partition(":")[0])
    replica.kill()
    until(lambda: has_ended(llama))


def test_what_onboard_saves_needs_no_flag(deploy, gguf, monkeypatch):
    """Onboard's own first turn is left out, since it takes the model long to read the prompt."""
    site = deploy({"providers.local.kind": "llamacpp"}, model=None)
    file = ConfigFile(site.home / "config.toml")
    with monkeypatch.context() as elsewhere:
        elsewhere.chdir(gguf.parent)
        choice = Flags("local", gguf.name).tried_model(site.home)
    file.write(file.with_plan(Plan(choice), None, None))

    assert gguf.stem in site.run("chat", "-m", "/status", secs=400, **TUNING).stdout
    checks = {row["check"] for row in json.loads(site.run("doctor", "--json").stdout)["checks"]}
    assert checks & {"local_model", "providers", "providers.local"} == {"local_model"}


def test_a_download_shows_a_bar_in_a_terminal_and_ctrl_c_leaves_no_part_of_it(deploy, hub, apart, tmp_path):
    hub.flowing.clear()
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    with (
        os.fdopen(screen, "rb", 0) as shown,
        os.fdopen(terminal, "wb", 0),
        serving(deploy(), apart, stderr=terminal) as process,
    ):
        text = b""
        while b"0%|" not in text:
            text += shown.read(4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
        assert process.stdout.read() == ""
    assert not [*tmp_path.rglob("*.incomplete"), *tmp_path.rglob("*.gguf")]


def test_ctrl_c_while_the_model_loads_ends_the_server_too(deploy, gguf):
    with serving(deploy(), TUNING, gguf) as process:
        llama = until(lambda: llama_of(process), 120)
        llama.suspend()
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=30)
    assert (process.returncode, output) == (130, "")
    assert "Traceback" not in errors
    assert has_ended(llama)


def test_a_model_that_does_not_load_is_reported_in_the_servers_words(deploy, gguf, tmp_path):
    with gguf.open("rb") as whole:
        (tmp_path / "cut.gguf").write_bytes(whole.read(5_000_000))
    ended = deploy().run("serve", "--json", "--local-model", tmp_path / "cut.gguf")
    assert ended.returncode == 1
    assert "corrupted or incomplete" in json.loads(ended.stdout)["error"]
