import json

from tests.standins.openai_server import API_KEY, call


def test_a_repeated_call_is_warned_then_blocked_and_then_the_turn_halts(shared, user, model):
    spellings = [{"customer": user.name, "cents": 1}, f'{{"cents":1,  "customer":"{user.name}"}}'] * 5
    model.on("loop", *[call(("send_invoice", arguments)) for arguments in spellings])
    assert "the same call of send_invoice gave the same result 3 times" in user.ask("loop")

    results = model.tool_results("loop")
    assert ["Warning" in result for result in results] == [False, False, True, False]
    assert "This call was blocked" in results[3]
    assert shared.ledger().count(f"invoice {user.name}") == 3
    assert user.ask("after") == "echo: after"


def test_two_calls_in_turn_are_a_loop_too(user, model):
    model.on("see-saw", *[call(("produce", {"schema": word})) for word in "ab" * 10])
    assert user.ask("see-saw").startswith("I stopped")


def test_a_call_may_be_repeated_while_something_else_moves_on(user, model):
    check = call(("produce", {"schema": "tests fail"}))
    edits = [call(("produce", {"schema": f"edit {number}"})) for number in range(6)]
    model.on("work", *[step for edit in edits for step in (edit, check)])
    assert user.ask("work") == "echo: work"
    assert model.tool_results("work")[1::2] == ["tests fail"] * 6


def test_repeated_failure_is_warned_then_blocked_and_the_model_can_still_change_course(user, model):
    failing = [call(("misbehave", {"how": f"try {number}"})) for number in range(7)]
    model.on("fail", *failing[:6], call(("produce", {"schema": "another way"})), failing[6])
    assert "misbehave failed 5 times in a row" in user.ask("fail")
    *_, warned, blocked, other = model.tool_results("fail")
    assert "Warning" in warned
    assert "blocked" in blocked
    assert other == "another way"


def test_hi_costs_under_8_kb_with_the_default_skills(user, model):
    user.ask("hi")
    [request] = model.requests("hi")
    plugins = set(user.replica.log("plugins_loaded")[0]["skills"])
    request["tools"] = [tool for tool in request["tools"] if tool["function"]["name"] not in plugins]
    assert {"file_write", "web_fetch"} <= {tool["function"]["name"] for tool in request["tools"]}
    assert len(json.dumps(request)) < 8000


def test_secrets_reach_neither_the_transcript_nor_the_stored_frames(shared, user, model):
    pasted = "ghp_" + "a1B2" * 9
    message = f"Use {pasted} and {API_KEY}"
    model.on(message, call(("produce", {"schema": message})))
    with user.socket() as socket:
        socket.send(content=message)
        frames = [frame for frame in socket.read_until("done") if frame["type"].startswith("tool_")]
    user.ask("later")
    for record in (json.dumps(frames), json.dumps(model.requests("later"))):
        assert "Use [redacted] and [redacted]" in record
        assert pasted not in record
        assert API_KEY not in record
