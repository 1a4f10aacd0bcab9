import signal

import pytest

from tests.standins.openai_server import Pause, call, say
from tests.support.deployment import text_of, types_of
from tests.support.lossy_proxy import LossyProxy
from tests.support.waiting import until


def redis_status(replica):
    return replica.http.get("/health").json()["runtime"]["components"]["redis"]["status"]


@pytest.mark.parametrize("fault", ["killed", "frozen"])
@pytest.mark.slow
def test_with_redis_away_requests_get_503_and_service_resumes_unaided(deploy, redis, model, fault):
    site = deploy({"lanes.lease_secs": 1})
    replica, other = site.start_several(2)
    user = site.user(replica)
    pause = model.hold("in flight")
    with user.on(other).socket() as socket:
        in_flight = user.send("in flight")
        pause.reached()
        redis.kill() if fault == "killed" else redis.process.send_signal(signal.SIGSTOP)
        pause.release()

        # The client's own timeout is the deadline.
        refused = user.request("POST", "/webhook", json={"message": "hello"}, timeout=6)
        assert (refused.status_code, refused.json()["code"]) == (503, "store_unavailable")
        assert "Retry-After" in refused.headers
        assert replica.http.get("/ready", timeout=6).status_code == 503
        until(lambda: redis_status(replica) == redis_status(other) == "down")
        assert replica.metric("redis_up") == 0

        redis.start() if fault == "killed" else redis.process.send_signal(signal.SIGCONT)
        assert user.ended(in_flight)["response"] == "echo: in flight"
        assert socket.read_until("done")[-1]["turn_id"] == in_flight
    assert user.ask("again") == "echo: again"
    assert model.asked == ["in flight", "again"]
    assert replica.metric("takeovers_total") + other.metric("takeovers_total") == 0


def test_a_script_resent_after_a_lost_reply_does_its_work_once(deploy, redis, model):
    with LossyProxy(redis.port) as proxy:
        site = deploy(
            {"gateway.webhook_rate_limit_per_minute": 2, "lanes.lease_secs": 600}, redis_url=proxy.url
        )
        replica = site.start()
        # Every script's first reply is lost, but for the claims that found nothing.
        proxy.lose_when = lambda request, reply: (
            b"EVAL" in request and not reply.startswith((b"-NOSCRIPT", b"*4\r\n*0"))
        )
        user = site.user(replica)
        assert replica.pair(replica.pairing_code).status_code == 200
        steps = call(("send_invoice", {"customer": "acme"}), ("memory_store", {"text": "billed"}))
        pause = Pause()
        model.on("first", steps, say("Billed ", pause, "them."))
        with user.socket() as socket:
            user.send("first")
            user.send("second")
            frames = socket.read_until("chunk")
            pause.release()
            frames += socket.read_until("done") + socket.read_until("done")

        assert sorted(types_of(frames)) == sorted(["accepted", "tool_call", "tool_result", "done"] * 2)
        assert model.asked == ["first", "first", "second"]
        assert site.ledger() == ["invoice acme"]
        assert text_of(frames) == "Billed them.echo: second"
        assert len(proxy.lost) > 12


@pytest.mark.slow
def test_a_replica_cut_off_from_redis_is_not_counted_as_a_death(deploy, redis, model):
    with LossyProxy(redis.port) as proxy:
        site = deploy({"lanes.lease_secs": 1})
        cut_off, healthy = site.start(LANEWAY_REDIS__URL=proxy.url), site.start()
        user = site.user(cut_off)
        pause = model.hold("stranded", call(("look_up", {"what": "x", "after": "never"})))
        user.send("stranded")
        pause.reached()
        proxy.cut_off = True
        until(site.ledger)
        assert healthy.log("turn_resumed")[-1]["deaths"] == 1

        proxy.cut_off = False
        until(lambda: cut_off.log("lease_lost"))
        healthy.stop()
        assert until(lambda: cut_off.log("turn_resumed"))[-1]["deaths"] == 0


def test_a_full_redis_refuses_new_messages_and_finishes_accepted_ones(deploy, redis, model):
    site = deploy()
    user = site.user(site.start())
    pause = model.hold("running")
    turns = [user.send("running"), user.send("waiting")]
    redis.client.config_set("maxmemory", 1)

    refused = user.post("new")
    assert (refused.status_code, refused.json()["code"]) == (503, "store_full")
    pause.release()
    assert [user.ended(turn)["status"] for turn in turns] == ["done", "done"]
