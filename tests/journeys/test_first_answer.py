"""The main job, done as the README and the first screen of `serve` tell a newcomer to do it."""

import json
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
from contextlib import contextmanager

import pytest

from tests.standins.openai_server import API_KEY
from tests.support.deployment import LANEWAY, ROOT, clean_environment, http_client
from tests.support.waiting import until


@contextmanager
def serving(command, folder, model):
    environment = clean_environment(
        LANEWAY_HOME=str(folder / "home"), OPENAI_API_KEY=API_KEY, OPENAI_BASE_URL=model.url
    )
    screen = folder / "screen"
    with (
        screen.open("w") as out,
        subprocess.Popen([*command, "--port", "0"], cwd=folder, env=environment, stdout=out) as process,
    ):
        try:
            until(lambda: "serving on" in screen.read_text() or process.poll() is not None, secs=900)
            yield screen.read_text()
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


def do_the_main_job(command, folder, model):
    with serving(command, folder, model) as screen:
        pair, post = re.findall(r"^  (.*curl .*)$", screen, re.MULTILINE)
        script = f'{pair}\necho "$TOKEN"\n{post}\necho\n{post.replace("Hello", "Again")}'
        token, *replies = subprocess.run(
            ["sh", "-c", script], capture_output=True, text=True
        ).stdout.splitlines()
    assert [json.loads(reply)["response"] for reply in replies] == ["echo: Hello", "echo: Again"]
    assert model.history("Again") == ["Hello", "echo: Hello"]

    with (
        serving(command, folder, model) as screen,
        http_client(headers={"Authorization": f"Bearer {token}"}) as http,
    ):
        assert re.search(r"run `.*laneway.? pair`", screen)
        url = re.search(r"http://\S+", screen)[0]
        http.post(f"{url}/webhook", json={"message": "Restarted"}).raise_for_status()
        assert re.search(r"run `.*laneway.? console`", screen)
        for path in ("console", "console/all.css", "console/icon.svg", "console/pages/chat/turn.js"):
            http.get(f"{url}/{path}").raise_for_status()
    assert model.history("Restarted") == ["Hello", "echo: Hello", "Again", "echo: Again"]


@pytest.fixture
def clone(tmp_path):
    """A repository with what git would hold of the working tree."""
    clone = tmp_path / "a clone"
    listed = subprocess.check_output(
        ["git", "ls-files", "-z", "-co", "--exclude-standard"], cwd=ROOT, text=True
    )
    for name in filter(lambda name: (ROOT / name).is_file(), listed.split("\0")):
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, clone / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Copy"]):
        subprocess.run(["git", *step], cwd=clone, check=True)
    return clone


def borrow_libraries(venv):
    """CI installs them with the same script, and the image's test shows that the declared ones suffice."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    # A folder that is added this way has its own .pth files ignored, so the checkout stays out of reach.
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))


def test_serve_pair_post_twice_and_restart(tmp_path, model):
    do_the_main_job([LANEWAY, "serve"], tmp_path, model)


@pytest.mark.slow
@pytest.mark.timeout(1000)
def test_scripts_serve_does_it_from_a_clean_clone(clone, tmp_path, model):
    borrow_libraries(clone / ".venv")
    do_the_main_job([clone / "scripts/serve"], tmp_path, model)


@pytest.mark.slow
@pytest.mark.timeout(1000)
def test_the_wheel_that_pip_builds_from_git_does_it_without_the_checkout(clone, tmp_path, model):
    borrow_libraries(tmp_path / "venv")
    source = clone.rename(tmp_path / "source")
    install = [sys.executable, "-m", "pip", "--python", tmp_path / "venv/bin/python", "install", "--no-deps"]
    install.append("--ignore-installed")
    subprocess.run([*install, "--quiet", f"git+{source.as_uri()}"], check=True)
    shutil.rmtree(source)
    do_the_main_job([tmp_path / "venv/bin/laneway", "serve"], tmp_path, model)
