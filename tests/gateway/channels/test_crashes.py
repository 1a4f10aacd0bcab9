"""Replies and listeners through the death of their replica."""

import hmac
import time

import pytest

from tests.standins.openai_server import Pause, say
from tests.standins.platform_server import BAD_GATEWAY
from tests.support import redis_server
from tests.support.platforms import dead_letter, wait_until_idle
from tests.support.waiting import until

SHORT_LEASE = {"lanes.lease_secs": 1}
PARTS = [letter * 4096 for letter in "abc"]
ON_CLUSTER_TOO = pytest.mark.parametrize(
    "redis", ["single", pytest.param("cluster", marks=pytest.mark.slow)], indirect=True
)


@pytest.fixture
def redis(request, redis, tmp_path):
    if getattr(request, "param", "single") == "single":
        yield redis
    else:
        with redis_server.one_node_cluster(tmp_path / "cluster") as cluster:
            yield cluster


@ON_CLUSTER_TOO
def test_a_kill_between_commit_and_send_loses_no_reply_and_repeats_no_part(
    deploy, model, own_telegram, own_whatsapp
):
    site = deploy(SHORT_LEASE | own_telegram.settings() | own_whatsapp.settings())
    doomed = site.start()
    unsent, half_sent = [], []
    for platform in (own_telegram, own_whatsapp):
        unsent.append(platform.phone(doomed))
        half_sent.append(platform.phone(doomed))
    model.on("essay", *[say("\n\n".join(PARTS))] * 2)
    holds = [phone.hold() for phone in unsent] + [phone.hold(skip=1) for phone in half_sent]
    for phone in unsent:
        phone.say("hello")
    for phone in half_sent:
        phone.say("essay")
    for hold in holds:
        hold.reached()
    doomed.kill()
    for hold in holds:
        hold.discard()

    site.start()
    wait_until_idle(site)
    assert [phone.sees() for phone in unsent] == [["echo: hello"]] * 2
    assert [phone.sees() for phone in half_sent] == [PARTS] * 2
    assert sorted(model.asked) == ["essay", "essay", "hello", "hello"]


@ON_CLUSTER_TOO
@pytest.mark.slow
def test_one_replica_polls_and_another_takes_over_its_updates_and_its_preview(deploy, model, own_telegram):
    server = own_telegram.server
    site = deploy(SHORT_LEASE | own_telegram.settings(webhook_secret=None))
    first = site.start()
    phone = own_telegram.phone(first)
    model.on("tell me", say("Half an ans", Pause()), say("A whole answer."))
    server.push(phone.makes.text("tell me"))
    assert phone.sees() == ["Half an ans …"]
    second = site.start()
    until(lambda: second.metric("channel_up"))
    assert (server.open_polls, server.conflicts, second.log("listener_started")) == (1, 0, [])
    assert phone.post(phone.makes.text("no webhook here")).status_code == 404

    first.kill()
    server.push(phone.makes.text("meanwhile"))
    assert phone.sees(2) == ["A whole answer.", "echo: meanwhile"]
    wait_until_idle(site)
    assert len(phone.shown()) == 2


@pytest.mark.slow
def test_an_answer_that_ends_while_its_preview_is_on_the_way_replaces_it(deploy, model, own_telegram):
    site = deploy(own_telegram.settings())
    replica = site.start()
    phone, pause = own_telegram.phone(replica), Pause()
    model.on("tell me", say("Half", pause, " and half."))
    preview = phone.hold()
    phone.say("tell me")
    preview.reached()
    pause.release()
    until(lambda: replica.metric("model_calls_total"))
    preview.release()
    wait_until_idle(site)
    assert phone.sees() == ["Half and half."]


@pytest.mark.slow
def test_with_redis_away_the_platform_is_told_to_come_again(deploy, redis, own_whatsapp):
    site = deploy(own_whatsapp.settings())
    phone = own_whatsapp.phone(site.start())
    event = phone.makes.text("again")
    redis.kill()
    assert phone.post(event).status_code == 503
    redis.start()
    until(lambda: phone.post(event).status_code == 200)
    assert phone.sees() == ["echo: again"]


@pytest.mark.slow
def test_a_reply_left_unsent_for_too_long_expires_into_a_dead_letter(deploy, own_telegram):
    site = deploy(SHORT_LEASE | own_telegram.settings(delivery_ttl_secs=2))
    replica = site.start()
    phone = own_telegram.phone(replica)
    phone.script(BAD_GATEWAY)
    hold = phone.hold()
    began = time.monotonic()
    phone.say("stale")
    hold.reached()
    replica.kill()
    hold.discard()
    until(lambda: time.monotonic() - began > 2.5)

    site.start()
    letter = dead_letter(site, phone.identity)
    assert (letter["code"], phone.shown()) == ("delivery_expired", [])
    assert "502" in letter["cause"]
    site.cli("dead-letters", "retry", letter["id"])
    assert phone.sees() == ["echo: stale"]


@pytest.mark.slow
def test_a_replica_starts_on_a_full_redis_and_delivers_what_hooks_brought(deploy, redis, own_telegram):
    phone = own_telegram.phone(None)
    hook = {"scheme": "github", "secret": "hook-secret", "deliver_to": f"telegram:{phone.chat}"}
    site = deploy(own_telegram.settings() | {f"hooks.ci.{key}": value for key, value in hook.items()})
    edge = site.start("--role", "edge")
    for number in range(3):
        body = b'{"number": %d}' % number
        signature = "sha256=" + hmac.new(b"hook-secret", body, "sha256").hexdigest()
        reply = edge.http.post("/hooks/ci", content=body, headers={"X-Hub-Signature-256": signature})
        assert reply.json()["status"] == "accepted"
    redis.client.config_set("maxmemory", 1)
    assert site.start().pairing_code is None
    assert len(phone.sees(3)) == 3


@pytest.mark.slow
def test_a_full_backlog_does_not_hold_up_a_polled_stop(deploy, model, own_telegram):
    site = deploy(own_telegram.settings(webhook_secret=None) | {"lanes.max_queued_total": 1})
    phone, pause = own_telegram.phone(site.start()), model.hold("first")
    own_telegram.server.push(phone.makes.text("first"))
    pause.reached()
    for text in ("waits", "refused", "/stop"):
        own_telegram.server.push(phone.makes.text(text))
    refused, stopped, answered = phone.sees(3)
    assert "Too many messages are waiting" in refused
    assert (stopped, answered) == ("Stopped the running turn.", "echo: waits")
