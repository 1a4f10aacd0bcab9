"""These clients send a request again by themselves. No resend may repeat an effect, or pass a limit."""

import json
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from tests.standins.openai_server import Pause, call, fail, say
from tests.support.deployment import http_client
from tests.support.openai_client import answer, client_of, complete, messages_of, pieces
from tests.support.waiting import until

RESENT = {"x-stainless-retry-count": "1"}


def invoices(site, user):
    return site.ledger().count(f"invoice {user.name}")


def billing(user, *, held=False):
    return call(("send_invoice", {"customer": user.name, "after": user.name if held else ""}))


@pytest.fixture
def pool():
    with ThreadPoolExecutor() as threads:
        yield threads


@pytest.mark.parametrize("stream", [False, True])
def test_a_failure_after_an_external_skill_is_not_resent(shared, user, elsewhere, model, stream):
    model.on("bill", billing(user), fail(400), say("Billed."))
    with pytest.raises(openai.InternalServerError, match="already acted") as failed:
        complete(client_of(user, max_retries=2), "bill", stream=stream)
    assert failed.value.response.headers["x-should-retry"] == "false"
    assert len(model.requests("bill")) == 2

    # A client that ignores the header goes on from the journal.
    assert answer(client_of(elsewhere), "bill") == "Billed."
    assert len(model.tool_results("bill")) == invoices(shared, user) == 1


def test_a_failure_before_any_effect_is_resent_as_the_same_turn(user, model):
    model.on("look", call(("look_up", {"what": "x"})), fail(400), say("Found."))
    assert answer(client_of(user, max_retries=1), "look") == "Found."
    assert len(model.tool_results("look")) == 1


def test_an_equal_request_is_a_new_turn_unless_it_is_a_resend(shared, user, model):
    client, pause = client_of(user), Pause()
    model.on("again", say("First", pause, "."), say("Second."), say("Another's."))
    first = pieces(complete(client, "again", stream=True))
    assert answer(client, "again") == "Second."
    assert answer(client, "again", extra_headers=RESENT) == "Second."
    assert answer(client_of(shared.user(user.replica)), "again", extra_headers=RESENT) == "Another's."
    pause.release()
    assert "".join(first) == "First."


def test_a_client_that_hung_up_gets_that_turns_whole_answer_when_it_asks_again(
    shared, user, elsewhere, model
):
    pause, redis = Pause(), shared.redis.client
    model.on("bill", billing(user), say("Bil", pause, "led."))
    owed = set(redis.keys("*-owed"))
    with complete(client_of(user), "bill", stream=True) as stream:
        assert next(pieces(stream)) == "Bil"
    until(lambda: set(redis.keys("*-owed")) - owed)
    with ThreadPoolExecutor() as pool:
        again = pool.submit(lambda: "".join(pieces(complete(client_of(elsewhere), "bill", stream=True))))
        until(lambda: not set(redis.keys("*-owed")) - owed)
        pause.release()
    assert (again.result(), invoices(shared, user)) == ("Billed.", 1)
    assert answer(client_of(user), "bill") == "echo: bill"


def test_an_idempotency_key_gives_the_first_answer_and_fits_one_request(user, elsewhere, model):
    key = {"extra_headers": {"Idempotency-Key": "k"}}
    first = complete(client_of(user), "a", "b", "once", **key)
    assert complete(client_of(elsewhere), "a", "b", "once", **key).id == first.id
    assert "".join(pieces(complete(client_of(user), "a", "b", "once", stream=True, **key))) == "echo: once"
    with pytest.raises(openai.UnprocessableEntityError):
        complete(client_of(user), "another", "history", "once", **key)
    assert model.asked == ["once"]


def test_a_stopped_turn_is_not_resent(user, model, pool):
    pause = model.hold("slow")
    asking = pool.submit(answer, client_of(user, max_retries=2), "slow", extra_body={"session": "s"})
    pause.reached()
    user.ask("/stop", session="s")
    assert asking.exception().code == "cancelled"
    pause.release()
    assert model.asked == ["slow"]


@pytest.mark.slow
def test_an_answer_that_took_long_is_kept_longer_for_a_client_whose_line_went_dead(shared, user, model, pool):
    redis, pause = shared.redis.client, model.hold("slow")
    before = set(redis.keys("*:seen:*"))
    asking = pool.submit(answer, client_of(user), "slow")
    pause.reached()
    [latest] = [key for key in set(redis.keys("*:seen:*")) - before if redis.ttl(key) <= 3600]
    time.sleep(3)
    pause.release()
    asking.result()
    until(lambda: redis.ttl(latest) < 3000)
    assert redis.ttl(latest) > 30


@pytest.mark.slow
def test_a_client_that_times_out_and_resends_repeats_nothing(shared, user, model, pool):
    model.on("bill", billing(user, held=True), say("Billed."))
    before = user.replica.metric("duplicates_total")
    asking = pool.submit(answer, client_of(user, max_retries=8, timeout=1), "bill")
    until(lambda: user.replica.metric("duplicates_total") > before)
    shared.signal(user.name)
    assert (asking.result(), invoices(shared, user)) == ("Billed.", 1)


@pytest.mark.slow
@pytest.mark.parametrize("end", ["stop", "kill"])
def test_a_resend_joins_its_turn_when_the_replica_has_gone(deploy, model, pool, end):
    site = deploy({"lanes.lease_secs": 1})
    first = site.start()
    user = site.user(first)
    model.on("bill", billing(user, held=True), say("Unsure."))
    asking = pool.submit(answer, client_of(user), "earlier", "answer", "bill")
    until(lambda: invoices(site, user))
    getattr(first, end)()
    assert isinstance(
        asking.exception(), openai.InternalServerError if end == "stop" else openai.APIConnectionError
    )
    second = site.start()
    # A replica that is killed notes nothing, so there the SDK's header must tell.
    headers = RESENT if end == "kill" else {}
    assert answer(client_of(user.on(second)), "earlier", "answer", "bill", extra_headers=headers) == "Unsure."
    assert model.history("bill")[:2] == ["earlier", "answer"]
    assert "outcome is unknown" in model.tool_results("bill")[0]
    assert invoices(site, user) == 1


@pytest.mark.slow
def test_a_wait_that_ends_before_its_turn_is_not_resent_and_loses_nothing(deploy, model):
    site = deploy(
        {"lanes.turn_timeout_secs": 0.5, "lanes.lease_secs": 0.5, "autonomy.approval_timeout_secs": 1}
    )
    user = site.user(site.start("--role", "edge"))
    with pytest.raises(openai.InternalServerError) as failed:
        answer(client_of(user, max_retries=2), "anyone?")
    assert (failed.value.code, failed.value.response.headers["x-should-retry"]) == ("still_running", "false")
    site.start(LANEWAY_LANES__TURN_TIMEOUT_SECS="60", LANEWAY_LANES__LEASE_SECS="10")
    assert user.ended(failed.value.request_id)["response"] == "echo: anyone?"
    assert answer(client_of(user), "anyone?") == "echo: anyone?"
    assert model.asked == ["anyone?"]


@pytest.mark.slow
def test_a_turn_waits_for_its_approval_and_a_stream_says_so(deploy, model, pool):
    site = deploy({"autonomy.level": "supervised"})
    user = site.user(site.start())
    model.on("bill", billing(user), say("Billed."), billing(user), say("Not billed."))
    stream = complete(client_of(user), "bill", stream=True)
    note = next(filter(None, (getattr(each.choices[0].delta, "reasoning_content", None) for each in stream)))
    site.cli("approvals", "approve", re.search(r"approvals show (\w+)", note)[1])
    assert "".join(pieces(stream)) == "Billed."

    asking = pool.submit(answer, client_of(user), "bill")
    [request] = until(lambda: user.request("GET", "/v1/approvals").json()["approvals"])
    user.request("POST", f"/v1/approvals/{request['request_id']}", json={"decision": "deny"})
    assert (asking.result(), invoices(site, user)) == ("Not billed.", 1)


@pytest.mark.slow
def test_the_secret_the_quota_the_call_cap_and_revocation_hold(deploy, model):
    limits = {
        "webhook_secret": "open sesame",
        "webhook_rate_limit_per_minute": 6,
        "max_open_calls_per_principal": 1,
    }
    site = deploy({f"gateway.{name}": value for name, value in limits.items()})
    user, secret = site.user(site.start()), {"X-Webhook-Secret": "open sesame"}
    client = client_of(user, default_headers=secret)
    for ask in (client_of(user).models.list, lambda: answer(client_of(user), "hello")):
        with pytest.raises(openai.AuthenticationError, match="X-Webhook-Secret"):
            ask()

    four_messages = ("x" * 200_000, "Yes.", "large")
    user.ask("hello", headers=secret)
    answer(client, *four_messages)
    with pytest.raises(openai.RateLimitError, match="6 messages a minute") as refused:
        answer(client, *four_messages)
    assert refused.value.response.headers["Retry-After"]
    assert model.asked.count("large") == 1

    pause = Pause()
    model.on("hold", say("Wait", pause))
    text = pieces(complete(client, "hold", stream=True))
    with pytest.raises(openai.RateLimitError, match="requests open"):
        answer(client, "one more")
    site.cli("token", "revoke", user.token_id)
    with pytest.raises(openai.APIError, match="revoked"):
        list(text)
    pause.release()


@pytest.mark.slow
def test_a_caller_that_has_its_answer_has_its_place_back(deploy):
    site = deploy({"gateway.max_open_calls_per_principal": 1})
    user = site.user(site.start())
    body = json.dumps({"messages": messages_of("hello")})
    head = f"POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
    request = f"{head}Authorization: Bearer {user.token}\r\n"
    with (
        socket.create_connection(("127.0.0.1", user.replica.port), 30) as line,
        line.makefile("rb") as replies,
    ):
        # Pipelined, so that each begins the moment that the one before is answered.
        line.sendall((f"{request}\r\n{body}" * 19 + f"{request}Connection: close\r\n\r\n{body}").encode())
        assert re.findall(rb"HTTP/1.1 (\d+)", replies.read()) == [b"200"] * 20


@pytest.mark.slow
def test_large_requests_fill_the_queue_sooner_and_are_erased_with_their_sender(deploy, pool):
    site = deploy({"lanes.max_queued_per_principal": 20})
    user, redis = site.user(site.start("--role", "edge")), site.redis.client

    def send(name):
        body = {"messages": messages_of("rosebud " * 100_000, "Yes.", name)}
        with http_client(base_url=user.replica.url, headers=user.headers) as http:
            return http.post("/v1/chat/completions", json=body)

    waiting = [pool.submit(send, name) for name in ("one", "two")]
    until(lambda: len(redis.keys("*:journal:*")) == 2)
    refused = send("three")
    assert (refused.status_code, refused.json()["error"]["code"]) == (429, "principal_queue_full")
    user.send("A small one still fits.")
    site.cli("principals", "erase", user.name, "--yes")
    assert {each.result().status_code for each in waiting} <= {400, 401}
    assert redis.keys("*:journal:*") == redis.keys("*:job:*") == redis.keys(f"*{user.name}*") == []


@pytest.mark.slow
def test_a_turn_that_found_no_worker_is_not_resent(deploy):
    site = deploy({"agents.far.pool": "gpu", "lanes.pool_wait_secs": 1})
    with pytest.raises(openai.InternalServerError) as failed:
        answer(client_of(site.user(site.start())), "hello", model="far")
    assert (failed.value.status_code, failed.value.code) == (504, "no_worker")
    assert failed.value.response.headers["x-should-retry"] == "false"


@pytest.mark.slow
def test_without_a_provider_the_client_is_told_at_once(deploy):
    site = deploy(model=None)
    with pytest.raises(openai.InternalServerError) as refused:
        answer(client_of(site.user(site.start()), max_retries=2), "hello")
    assert (refused.value.code, refused.value.response.headers["x-should-retry"]) == ("no_provider", "false")


@pytest.mark.slow
@pytest.mark.parametrize("stream", [False, True])
def test_a_spent_budget_is_openais_insufficient_quota(deploy, model, stream):
    site = deploy({"budget.per_principal.daily_tokens": 10})
    replica = site.start()
    with pytest.raises(openai.RateLimitError) as refused:
        complete(client_of(site.user(replica), max_retries=2), "hello", stream=stream)
    assert refused.value.type == refused.value.code == "insufficient_quota"
    assert refused.value.response.request.headers["x-stainless-retry-count"] == "0"
    assert model.asked == []


@pytest.mark.slow
def test_a_failure_after_a_sub_agent_has_acted_is_not_resent(deploy, model):
    site = deploy({"agents.clerk.description": "Sends invoices"})
    user = site.user(site.start())
    model.on("delegate", call(("agent_spawn", {"agent": "clerk", "task": "bill"})), fail(400))
    model.on("bill", billing(user), say("Billed."))
    with pytest.raises(openai.InternalServerError) as failed:
        answer(client_of(user), "delegate")
    assert (failed.value.response.headers.get("x-should-retry"), invoices(site, user)) == ("false", 1)
