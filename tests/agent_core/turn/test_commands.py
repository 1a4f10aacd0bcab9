from tests.standins.openai_server import MODEL


def test_commands_never_reach_the_model_or_the_history(user, model):
    assert all(name in user.ask("/help") for name in ("/new", "/stop", "/status"))
    assert user.ask(" /STOP\n") == "No turn is running."
    assert "not sent to the agent" in user.ask("/new and then this")
    assert user.ask("/etc/hosts is a file") == "echo: /etc/hosts is a file"
    assert model.asked == ["/etc/hosts is a file"]
    assert model.history("/etc/hosts is a file") == []


def test_new_takes_its_place_in_the_queue(user, model):
    pause = model.hold("old one")
    turns = [user.send(message) for message in ("old one", "old two", "/new", "fresh", "fresher")]
    pause.release()
    user.ended(turns[-1])
    assert model.history("old two") == ["old one", "echo: old one"]
    assert model.history("fresher") == ["fresh", "echo: fresh"]


def test_status_and_stop_pass_a_running_turn_from_another_replica(user, elsewhere, model):
    user.ask("earlier")
    pause = model.hold("running")
    running, waiting = user.send("running"), user.send("waiting")
    pause.reached()

    status = elsewhere.ask("/status")
    assert all(part in status for part in (user.name, MODEL, "2 messages", "a turn is running, 1 waiting"))
    elsewhere.ask("/stop")
    assert [user.ended(turn)["status"] for turn in (running, waiting)] == ["cancelled", "done"]


def test_a_redelivered_stop_does_not_stop_a_later_turn(user, model):
    model.hold("first")
    first = user.send("first")
    user.ask("/stop", key="stop-1")
    user.ended(first)
    pause = model.hold("second")
    second = user.send("second")
    pause.reached()

    assert user.post("/stop", key="stop-1").json()["status"] == "duplicate"
    pause.release()
    assert user.ended(second)["status"] == "done"
