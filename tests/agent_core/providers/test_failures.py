import pytest

from tests.standins.openai_server import API_KEY, Pause, chunk, fail, raw, say, whole
from tests.support.deployment import text_of, types_of
from tests.support.waiting import free_port, until

NOW = {"retry-after-ms": "1"}
HALF = chunk({"content": "Half an ans"})
PASSING = {
    "429": fail(429, code="rate_limit_exceeded", headers={"Retry-After": "0.01"}),
    "402 with a wait": fail(402, headers=NOW),
    "408": fail(408, headers=NOW),
    "503": fail(503, code="server_is_overloaded", headers=NOW),
    "told to retry": fail(400, headers=NOW | {"x-should-retry": "true"}),
    "malformed call": fail(400, code="tool_use_failed", headers=NOW),
    "error inside 200": whole({"error": {"code": 502, "message": "upstream"}}),
    "empty answer": say(""),
    "broken JSON": raw(b"data: {not json\n\n"),
    "wrong types": raw({"choices": [{"delta": {"content": 7}}]}),
}
HALFWAY = {
    "connection cut": raw(HALF, cut=True),
    "ended early": raw(HALF, done=False),
    "error event": raw(HALF, {"error": {"message": "overloaded"}}, done=False),
    "finish_reason error": raw(HALF, chunk({}, "error")),
}
FINAL = {
    "out of credit": fail(429, code="insufficient_quota"),
    "credit or quota": fail(402),
    "refused the API key": fail(401),
    "limiting requests": fail(429, headers={"Retry-After": "3600"}),
    "no usable answer": fail(500, headers={"x-should-retry": "false"}),
    "no such model": fail(404),
    "rejected the request": whole({"object": "error", "message": {"detail": "extra_forbidden"}}, 422),
    "output limit": raw(chunk({"reasoning_content": "Hmm"}, "length")),
    "declined": raw(chunk({}, "content_filter")),
}


@pytest.mark.parametrize("failure", PASSING.values(), ids=PASSING)
def test_a_passing_failure_is_retried(user, model, failure):
    model.on("flaky", failure, say("Recovered."))
    assert user.ask("flaky") == "Recovered."


@pytest.mark.parametrize("failure", HALFWAY.values(), ids=HALFWAY)
def test_a_stream_that_fails_halfway_is_retried_after_a_reset(user, model, failure):
    model.on("flaky", failure, say("A whole answer."))
    frames = list(user.stream("flaky"))
    assert types_of(frames) == ["accepted", "reset", "done"]
    assert text_of(frames) == frames[-1]["full_response"] == "A whole answer."


@pytest.mark.parametrize(("cause", "failure"), FINAL.items(), ids=FINAL)
def test_a_final_failure_is_not_retried_and_names_its_cause(user, model, cause, failure):
    model.on("doomed", failure)
    reply = user.post("doomed")
    assert (reply.status_code, reply.json()["code"], model.asked) == (502, "provider_error", ["doomed"])
    assert cause in reply.json()["error"]
    assert user.turn(reply.json()["id"])["error"] == reply.json()["error"]


def test_retries_are_bounded_and_the_providers_words_reach_only_the_log(user, model):
    model.on("down", *[fail(500, f"org-private with {API_KEY}", headers=NOW)] * 9)
    reply = user.post("down")
    assert (reply.status_code, len(model.asked)) == (502, 3)
    assert "org-private" not in reply.text

    failures = until(
        lambda: [line for line in user.replica.log("turn_failed") if line["turn_id"] == reply.json()["id"]]
    )
    assert "org-private with [redacted]" in failures[0]["cause"]
    assert API_KEY not in user.replica.log_text()


@pytest.mark.slow
def test_a_stall_is_retried_and_refused_parameters_are_adapted(deploy, model):
    tuned = {"stall_timeout_secs": 0.5, "max_tokens": 99, "temperature": 0.5, "reasoning_effort": "none"}
    site = deploy({f"providers.main.{key}": value for key, value in tuned.items()})
    user = site.user(site.start())
    model.on(
        "picky",
        say("Stal", Pause()),
        fail(400, "Use 'max_completion_tokens' instead of 'max_tokens'.", "unsupported_parameter"),
        fail(422, "extra_forbidden: stream_options"),
    )
    assert (user.ask("picky"), user.ask("again")) == ("echo: picky", "echo: again")

    first, last = model.requests("picky")[0], model.requests("again")[-1]
    assert (first["max_tokens"], first["temperature"], first["reasoning_effort"]) == (99, 0.5, "none")
    assert last["max_completion_tokens"] == 99
    assert not {"max_tokens", "stream_options"} & set(last)


@pytest.mark.slow
def test_a_server_that_is_not_running_gives_502(deploy):
    site = deploy(
        {"providers.main.base_url": f"http://127.0.0.1:{free_port()}/v1", "providers.main.max_retries": 0}
    )
    reply = site.user(site.start()).post("hello")
    assert reply.status_code == 502
    assert "could not be reached" in reply.json()["error"]
