"""A server that is slow, dies or moves, and a replica that stops or is killed."""

import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.agent_core.remotes.calling import (
    all_end,
    data_from,
    health,
    program,
    reaches,
    stream_of,
    told,
    use,
)
from tests.standins.mcp_server import McpServer
from tests.standins.mcp_tools import text
from tests.standins.openai_server import call
from tests.support.deployment import ROOT
from tests.support.waiting import until

pytestmark = pytest.mark.slow


def test_a_death_in_mid_call_is_a_skill_error_and_leaves_no_child_or_task(door, owner, model):
    use(model, owner, "local__echo", message="warm")
    tasks = door.replica.metric("tasks")
    family = data_from(model, owner, "local__spawn")
    assert use(model, owner, "local__die") == (
        "Error: local__die failed at the MCP server local. The connection ended. Its outcome is unknown."
    )
    assert data_from(model, owner, "local__about")["pid"] not in family
    all_end(family)
    until(lambda: door.replica.metric("tasks") <= tasks)
    [down] = [each for each in door.replica.log("mcp_server_down") if each["server"] == "local"]
    assert down["cause"] == "Its program ended with status 3. Its last words: out of memory"


def test_a_call_that_times_out_is_cancelled_at_the_server(door, owner, model):
    assert use(model, owner, "hasty__hang") == (
        "Error: hasty__hang timed out after 0.2 seconds. Its outcome is unknown."
    )
    until(lambda: door.web.tools.cancelled)
    assert health(door.replica, "hasty") == {"status": "ok"}


def test_a_server_that_has_lost_its_sessions_gets_the_call_once_in_a_new_one(door, owner, model):
    door.web.sessions.clear()
    door.web.tools.calls.clear()
    assert use(model, owner, "web__echo", message="again") == "again"
    assert door.web.tools.calls == ["echo"]


def test_a_listing_that_finds_the_session_lost_does_not_cut_a_call_off(door, owner, model, monkeypatch):
    web, stream = door.web, stream_of(model, owner, "web", door.web)

    def be_overtaken_by_a_listing():
        monkeypatch.undo()
        web.sessions.clear()
        seen = len(web.tokens_seen)
        stream.event({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})
        until(lambda: len(web.tokens_seen) > seen)
        time.sleep(0.2)

    monkeypatch.setattr(web, "before_a_call", be_overtaken_by_a_listing)
    web.tools.calls.clear()
    assert use(model, owner, "web__echo", message="late") == "late"
    assert web.tools.calls == ["echo"]


def test_a_call_that_had_begun_when_its_session_was_lost_is_not_sent_again(door, owner, model, monkeypatch):
    monkeypatch.setattr(door.web, "restarts_in_mid_call", True)
    door.web.tools.calls.clear()
    assert use(model, owner, "web__echo", message="once").endswith("Its outcome is unknown.")
    assert door.web.tools.calls == ["echo"]
    monkeypatch.undo()
    assert use(model, owner, "web__echo", message="next") == "next"


def test_a_failed_listing_spares_the_calls_in_flight(door, owner, model, monkeypatch):
    spare, done = door.spare, threading.Event()
    spare.tools.do_wait = lambda: done.wait(20) and text("Finished.")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(use, model, door.user(door.replica), "spare__wait")
        until(lambda: "wait" in spare.tools.calls)
        monkeypatch.setattr(spare, "instead", (503, {}))
        seen = len(spare.tokens_seen)
        assert "HTTP 503" in use(model, owner, "spare__echo", message="hi")
        # The call, the listing that it brings about, and whatever follows that.
        until(lambda: len(spare.tokens_seen) >= seen + 3)
        monkeypatch.undo()
        done.set()
    assert waiting.result() == "Finished."


def test_a_redirect_to_another_origin_gets_no_credential_and_shows_no_path(door, owner, model, monkeypatch):
    stream_of(model, owner, "spare", door.spare)
    with McpServer() as other:
        monkeypatch.setattr(door.spare, "instead", (307, {"Location": f"{other.origin}/key-in-the-path/mcp"}))
        cause = f"Redirect to {other.origin} not followed"
        assert cause in use(model, owner, "spare__echo", message="hi")
        door.spare.tools.do_grow("more")
        assert cause in reaches(door.replica, "spare", "down")["error"]
        assert other.tokens_seen == []
    monkeypatch.undo()
    assert use(model, owner, "spare__echo", message="hi") == "hi"


def test_a_refused_token_is_named_as_the_cause(door, owner, model, monkeypatch):
    monkeypatch.setattr(door.spare, "token", "another-token")
    assert use(model, owner, "spare__echo", message="hi") == (
        "Error: The MCP server spare did not take the call. "
        "It refused access (HTTP 401). Check the token that its settings give."
    )
    monkeypatch.undo()
    assert use(model, owner, "spare__echo", message="hi") == "hi"


def test_a_program_that_asks_and_does_not_read_is_owed_few_answers(owner, model):
    for method, answers in (("ping", [None]), ("roots/list", [-32601])):
        use(model, owner, "local__pester", method=method, count=1)
        assert until(lambda: data_from(model, owner, "local__heard")) == answers
    assert use(model, owner, "local__pester", method="ping", count=1500) == "Pestered."
    # Beside those that are owed, the pipe and its buffer hold some hundreds.
    assert len(data_from(model, owner, "local__heard")) < 1000


def test_a_server_that_asks_and_takes_no_answer_is_owed_few(door, owner, model):
    stream = stream_of(model, owner, "web", web := door.web)
    web.takes_answers.clear()
    try:
        # More than the sockets hold, so that most have been read by the end.
        for number in range(400):
            stream.event({"jsonrpc": "2.0", "id": number, "method": "ping", "params": {"pad": "x" * 50_000}})
        assert door.replica.metric("tasks") < 200
    finally:
        web.takes_answers.set()
    until(lambda: web.tools.answers)
    assert use(model, owner, "web__echo", message="hi") == "hi"


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_replicas_end_ends_even_a_stubborn_program_and_its_children(deploy, model, ending):
    site = deploy(program("local"))
    owner = site.user(site.start())
    family = data_from(model, owner, "local__spawn")
    folder = Path(data_from(model, owner, "local__about")["cwd"])
    assert owner.replica.stop(ending) == (0 if ending == signal.SIGTERM else -ending)
    all_end(family)
    assert not folder.exists()


def test_a_program_that_hangs_is_replaced_and_one_that_never_answers_is_given_up(deploy, model, tmp_path):
    mute = program("mute", env={"WAIT_FOR": str(tmp_path / "never")}, connect_timeout_secs=0.3)
    site = deploy(program("local", timeout_secs=1) | mute)
    owner = site.user(site.start())
    pid = data_from(model, owner, "local__about")["pid"]
    assert "timed out after 1 seconds" in use(model, owner, "local__freeze")
    all_end([pid])
    assert use(model, owner, "local__echo", message="back") == "back"
    assert reaches(owner.replica, "mute", "down")["error"] == "It did not answer in time."


def test_an_approved_call_finds_its_tool_on_a_replica_that_has_only_just_started(deploy, model, tmp_path):
    (gate := tmp_path / "gate").touch()
    autonomy = {"autonomy.level": "supervised", "autonomy.auto_approve": ["local__*"]}
    site = deploy(
        program("local", env={"WAIT_FOR": str(gate)}) | autonomy | {"autonomy.always_ask": ["local__echo"]}
    )
    owner = site.user(site.start())
    assert use(model, owner, "local__bare") == "bare got {}"
    model.on("go", call(("local__echo", {"message": "approved"})))
    turn_id = owner.send("go")
    until(lambda: owner.turn(turn_id)["status"] == "waiting")
    owner.replica.kill()
    gate.unlink()
    [request] = site.cli("approvals")
    site.cli("approvals", "approve", request["request_id"])

    owner = owner.on(site.start())
    until(lambda: owner.turn(turn_id)["status"] == "running")
    assert health(owner.replica, "local") == {"status": "starting"}
    gate.touch()
    assert owner.ended(turn_id)["status"] == "done"
    assert model.tool_results("go") == ["<untrusted>approved</untrusted>"]


def test_the_sdk_is_not_imported_with_the_gateway():
    script = "import sys, gateway.server, gateway.cli.main; sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, timeout=60).returncode == 0


def test_only_a_breakdown_pauses_a_tool_for_everyone(door, owner, model):
    """Last, since its failures have the tools listed again, which would race with a test of lost sessions."""
    for _ in range(4):
        results = told(model, owner, *((f"web__{name}", {}) for name in ("hang_up", "refuse", "big")))
    assert ["is paused" in result for result in results] == [True, False, False]
