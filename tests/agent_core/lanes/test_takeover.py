import signal

import pytest

from tests.standins.openai_server import Pause, call, say
from tests.support.deployment import text_of, types_of
from tests.support.waiting import until

SHORT_LEASE = {"lanes.lease_secs": 1}


@pytest.fixture
def site(deploy):
    site = deploy(SHORT_LEASE)
    site.start_several(2)
    return site


def test_takeover_does_not_repeat_an_external_skill(site, model):
    first, second = site.replicas
    user = site.user(first)
    model.on(
        "bill them",
        call(("send_invoice", {"customer": "finished"})),
        call(
            ("send_invoice", {"customer": "begun", "after": "never"}),
            ("look_up", {"what": "x", "after": "go"}),
        ),
        say("All done."),
    )
    turn = user.send("bill them")
    behind = user.send("behind")
    until(lambda: len(site.ledger()) == 3)
    holder, survivor = (first, second) if first.metric("turns_in_flight") else (second, first)
    holder.kill()
    site.signal("go")

    assert user.on(survivor).ended(turn)["response"] == "All done."
    finished, begun, looked_up = model.tool_results("bill them")
    assert (finished, looked_up) == ("Invoiced finished 100.", '{"found":"x"}')
    assert "outcome is unknown" in begun
    # The read ran again under its first call id; neither invoice did.
    assert sorted(site.ledger()) == ["invoice begun", "invoice finished", *[f"look_up x {turn}-1-1"] * 2]
    assert len(model.requests("bill them")) == 3
    assert user.on(survivor).ended(behind)["response"] == "echo: behind"
    assert survivor.metric("takeovers_total") == 1


@pytest.mark.slow
def test_a_listener_is_told_to_drop_the_dead_replicas_text(site, model):
    first, second = site.replicas
    user = site.user(first)
    model.on("tell me", say("Half an ans", Pause()), say("A whole answer."))
    with user.on(second).socket() as socket:
        user.send("tell me")
        frames = socket.read_until("chunk")
        first.kill()
        frames += socket.read_until("done")

    assert types_of(frames) == ["accepted", "reset", "done"]
    assert text_of(frames) == frames[-1]["full_response"] == "A whole answer."


def test_a_replica_that_wakes_from_a_pause_is_fenced_out(site, model):
    first, second = site.replicas
    user = site.user(first)
    stale = Pause()

    def late_invoice(exchange):
        stale.hold()
        call(("send_invoice", {"customer": "stale"}))(exchange)

    model.on("decide", late_invoice, say("The successor's answer."))
    turn = user.send("decide")
    stale.reached()
    first.process.send_signal(signal.SIGSTOP)
    assert user.on(second).ended(turn)["response"] == "The successor's answer."
    stale.release()
    first.process.send_signal(signal.SIGCONT)

    until(lambda: first.log("lease_lost"))
    assert site.ledger() == []
    user.ask("next")
    assert model.history("next") == ["decide", "The successor's answer."]


@pytest.mark.slow
def test_a_turn_longer_than_the_lease_is_not_taken_over(site, model):
    user = site.user(site.replicas[0])
    pause = model.hold("long")
    turn = user.send("long")
    started = site.replicas[1].http.get("/health").json()["runtime"]["uptime_seconds"]
    until(lambda: site.replicas[1].http.get("/health").json()["runtime"]["uptime_seconds"] > started + 2)
    pause.release()

    assert user.ended(turn)["response"] == "echo: long"
    assert model.asked == ["long"]


def test_ten_waiting_messages_are_answered_in_order_after_a_crash(deploy, model):
    site = deploy(SHORT_LEASE)
    user = site.user(site.start())
    pause = model.hold("blocker")
    messages = ["blocker", *(f"waiting {number}" for number in range(10))]
    turns = [user.send(message) for message in messages]
    pause.reached()
    user.replica.kill()

    user = user.on(site.start())
    assert [user.ended(turn)["response"] for turn in turns] == [f"echo: {message}" for message in messages]
    assert model.asked == ["blocker", *messages]


@pytest.mark.slow
def test_a_shutdown_hands_the_lane_back_at_once_and_is_no_death(deploy, model):
    site = deploy({"lanes.lease_secs": 600})
    first, second = site.start_several(2)
    user = site.user(first)
    pause = model.hold("moving")
    stream = user.stream("moving")
    turn = next(stream)["turn_id"]
    pause.reached()

    with user.socket() as socket:
        assert first.stop() == 0
        assert socket.read_until("error")[-1]["code"] == "RESTARTING"
    assert list(stream)[-1]["type"] in ("error", "done")
    assert user.on(second).ended(turn)["response"] == "echo: moving"
    assert second.metric("takeovers_total") == 0


@pytest.mark.slow
def test_a_draining_replica_is_not_ready_and_finishes_its_turns(deploy, model):
    site = deploy({"lanes.shutdown_grace_secs": 30})
    replica = site.start()
    pause = model.hold("nearly done")
    model.hold("endless")
    site.user(replica).send("endless")
    stream = site.user(replica).stream("nearly done")
    next(stream)
    pause.reached()
    replica.process.terminate()

    until(lambda: replica.http.get("/ready").status_code == 503)
    pause.release()
    assert list(stream)[-1]["full_response"] == "echo: nearly done"
    # A second signal gives up on the other turn.
    assert (replica.stop(), len(replica.log("turn_handed_back"))) == (0, 1)


@pytest.mark.slow
def test_a_stop_sent_while_the_holder_is_dead_is_obeyed_by_its_successor(site, model):
    first, second = site.replicas
    user = site.user(first)
    pause = model.hold("doomed")
    turn = user.send("doomed")
    pause.reached()
    first.kill()

    user.on(second).ask("/stop")
    assert user.on(second).ended(turn)["status"] == "cancelled"
    assert model.asked == ["doomed"]


@pytest.mark.slow
def test_a_poison_message_becomes_a_dead_letter_and_its_neighbour_survives(deploy, model):
    site = deploy({"lanes.lease_secs": 0.5})
    user = site.user(site.start("--role", "edge"))
    model.on("innocent", call(("look_up", {"what": "innocent", "after": "two-deaths"})), say("Survived."))
    innocent = user.send("innocent", session="a")
    worker = site.start("--role", "worker")
    until(site.ledger)
    # Each time, the poison waits until its neighbour is running, and takes it along.
    model.on("poison", call(("misbehave", {"how": "die", "after": "strike"})))
    poison, behind = user.send("poison", session="b"), user.send("behind", session="b")

    for death in (1, 2):
        until(lambda death=death: len(site.ledger()) == 2 * death)
        site.signal("strike")
        worker.process.wait(15)
        (site.home / "strike").unlink()
        if death == 2:
            site.signal("two-deaths")
            site.signal("strike")
        worker = site.start("--role", "worker")
    worker.process.wait(15)
    site.start("--role", "worker")

    assert user.ended(poison)["code"] == "poison_message"
    assert user.ended(innocent)["response"] == "Survived."
    assert user.ended(behind)["response"] == "echo: behind"
    assert site.ledger().count("misbehave die") == 3
    assert [letter["id"] for letter in site.cli("dead-letters", "list")] == [poison]
