"""`laneway chat` for scripts: one message, one answer."""

import json
import signal
import stat
import subprocess
from contextlib import contextmanager

import psutil
import pytest

from tests.standins.openai_server import MODEL, Pause, call, fail, say
from tests.support.deployment import LANEWAY
from tests.support.lossy_proxy import LossyProxy
from tests.support.waiting import until


@pytest.fixture(scope="module")
def site(open_site):
    with open_site({"autonomy.level": "supervised", "agents.poet.description": "Writes verse."}) as site:
        site.start()
        yield site


@pytest.fixture
def person(site, model):
    return site.user(site.replicas[0])


def chat(site, person, *arguments):
    return site.run("chat", "--principal", person.name, *arguments)


@contextmanager
def started(site, *arguments, **variables):
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    command, environment = [LANEWAY, "chat", *arguments], site.environment(**variables)
    with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def test_the_running_gateway_answers_and_no_token_is_left(site, person, model):
    model.on("Hello", say("**Hi**\x1b[2J", " there\x9b"))
    ended = chat(site, person, "-m", "Hello")
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "**Hi**\\x1b[2J there\\x9b\n", "")
    tokens = [token["id"] for token in site.cli("token", "list") if token["principal"] == person.name]
    assert tokens == [person.token_id]
    assert not (site.home / "chat/gateway.log").exists()


def test_json_has_the_exact_answer_from_the_chosen_agent_and_session(site, person):
    ended = chat(site, person, "-m", "né\x9b", "--agent", "poet", "--session", "a b&c", "--json")
    answer = json.loads(ended.stdout)
    assert ended.stdout.isascii()
    assert (answer["response"], answer["agent"], answer["model"]) == ("echo: né\x9b", "poet", MODEL)
    assert person.turn(answer["id"])["status"] == "done"
    assert "2 messages" in person.ask("/status", session="a b&c")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-m", " "], "empty"),
        (["-m", "x", "--agent", "nobody"], "poet"),
        (["-m", "x", "--code", "123456"], "--url"),
        (["-m", "fail"], "model"),
    ],
)
def test_a_failure_is_one_json_value_and_a_status(site, person, model, arguments, words):
    model.on("fail", fail(400))
    ended = chat(site, person, *arguments, "--json")
    assert ended.returncode == 1
    assert words in json.loads(ended.stdout)["error"]


def test_a_call_that_needs_approval_stops_the_turn(site, person, model):
    model.on("Bill", call(("send_invoice", {"customer": person.name})))
    ended = chat(site, person, "-m", "Bill", "--json")
    assert (ended.returncode, json.loads(ended.stdout)["code"]) == (1, "approval_needed")
    until(lambda: not person.request("GET", "/v1/approvals").json()["approvals"])
    assert f"invoice {person.name}" not in site.ledger()


def test_an_earlier_turn_that_waits_for_approval_is_left_alone(site, person, model):
    model.on("Bill", call(("send_invoice", {"customer": person.name})), say("Not sent."))
    earlier = person.send("Bill")
    until(lambda: person.turn(earlier)["status"] == "waiting")
    ended = chat(site, person, "-m", "Hello")
    assert (ended.returncode, "earlier turn" in ended.stderr) == (1, True)
    assert chat(site, person, "-m", "/deny").returncode == 0
    assert person.ended(earlier)["response"] == "Not sent."


def test_a_remote_gateway_takes_a_token_or_a_code_whose_token_is_kept(site, person, tmp_path):
    def remote(*arguments, **variables):
        url = site.replicas[0].url
        return elsewhere.run("chat", "--url", url, "-m", "/status", *arguments, **variables)

    elsewhere = type(site)(tmp_path / "laptop")
    assert "--code" in remote().stderr
    assert "does not know this token" in remote(LANEWAY_TOKEN="lw_" + "x" * 43).stderr
    assert person.name in remote(LANEWAY_TOKEN=person.token).stdout
    assert person.name in remote("--code", site.cli("pair", "--principal", person.name)["code"]).stdout
    assert person.name in remote().stdout
    [kept] = elsewhere.home.glob("chat/*.token")
    assert stat.S_IMODE(kept.stat().st_mode) == 0o600


@pytest.mark.slow
def test_piped_text_follows_the_message(site, person):
    command = [LANEWAY, "chat", "--principal", person.name, "-m", "Sum up:"]
    ended = subprocess.run(command, env=site.environment(), input=b"one\ntwo\n", capture_output=True)
    assert (ended.returncode, ended.stdout) == (0, b"echo: Sum up:\n\none\ntwo\n")


@pytest.mark.slow
@pytest.mark.parametrize(("step", "status"), [(say("Once."), 0), (fail(400), 1)], ids=["done", "failed"])
def test_a_message_whose_receipt_is_lost_is_not_run_again(site, person, model, step, status):
    model.on("Hello", step, say("Twice."))

    def lose_the_receipt(request, reply):
        if proxy.lost or b'"accepted"' not in reply:
            return False
        until(lambda: model.requests("Hello") and "no turn is running, 0" in person.ask("/status"))
        return True

    with LossyProxy(site.replicas[0].port) as proxy:
        proxy.lose_when = lose_the_receipt
        url = proxy.url.replace("redis", "http")
        ended = site.run("chat", "--url", url, "-m", "Hello", LANEWAY_TOKEN=person.token)
    assert (ended.returncode, len(proxy.lost), len(model.requests("Hello"))) == (status, 1, 1), ended.stderr


@pytest.mark.slow
def test_it_can_wait_for_an_owner_elsewhere(site, person, model):
    model.on("Bill", call(("send_invoice", {"customer": person.name})), say("Sent."))
    with started(site, "--principal", person.name, "-m", "Bill", "--wait-for-approval") as process:
        request_id = process.stderr.readline().partition("approvals approve ")[2].partition("`")[0]
        person.request("POST", f"/v1/approvals/{request_id}", json={"decision": "approve"}).raise_for_status()
        assert (process.stdout.read(), process.wait(60)) == ("Sent.\n", 0)


@pytest.mark.slow
def test_ctrl_c_stops_the_turn(site, person, model):
    model.on("Think", say("Well", pause := Pause()))
    with person.socket() as watcher, started(site, "--principal", person.name, "-m", "Think") as process:
        until(lambda: model.requests("Think"), 60)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        assert watcher.read_until("aborted", "done")[-1]["type"] == "aborted"
    pause.release()


@pytest.mark.slow
def test_its_own_gateway_ends_with_it_even_when_it_is_killed(deploy, model):
    site = deploy()
    model.on("Think", say("Well", pause := Pause()))
    with started(site, "-m", "Think") as process:
        until(lambda: model.requests("Think"), 60)
        family = psutil.Process(process.pid).children(recursive=True)
    pause.release()

    def is_gone(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert family
    until(lambda: all(map(is_gone, family)), 40)
    assert site.run("chat", "-m", "Hello", "--session", "next").stdout == "echo: Hello\n"
    assert (site.cli("token", "list"), site.cli("nodes")) == ([], [])
