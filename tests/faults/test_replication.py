"""`redis.wait_for_replicas`, and what a failover loses without it."""

from contextlib import ExitStack

import pytest

from tests.standins.openai_server import Pause, after, call, say
from tests.standins.telegram_server import TelegramServer
from tests.support import platforms, redis_server
from tests.support.lossy_proxy import LossyProxy
from tests.support.waiting import until

pytestmark = pytest.mark.slow
WAITING = {"redis.wait_for_replicas": 1}
ASYNC = {"Prefer": "respond-async"}
INVOICE = ("send_invoice", {"customer": "acme"})
ON_CLUSTER_TOO = pytest.mark.parametrize("pair", ["plain", "cluster"], indirect=True)


class Pair:
    """A master and its replica."""

    def __init__(self, master, replica, proxy=None):
        self.master, self.replica, self._proxy = master, replica, proxy
        self.url = (proxy or master).url

    def cut(self):
        redis_server.cut_replication(self.master, [self.replica])

    def mend(self):
        redis_server.allow_replication([self.replica])
        until(lambda: self.replica.follows(self.master))

    def fail_over(self):
        """As a hosted Redis does, behind one address."""
        self.master.kill()
        self.master, self.replica = self.replica, self.master
        self.master.client.replicaof("NO", "ONE")
        self._proxy.redis_port = self.master.port
        self.replica.start()
        self.replica.follow(self.master)


@pytest.fixture
def pair(request, tmp_path):
    with ExitStack() as stack:
        if getattr(request, "param", "plain") == "plain":
            master, replica = (stack.enter_context(redis_server.in_memory(tmp_path / name)) for name in "ab")
            replica.follow(master)
            yield Pair(master, replica, stack.enter_context(LossyProxy(master.port)))
        else:
            master = stack.enter_context(redis_server.one_node_cluster(tmp_path / "a"))
            replica = stack.enter_context(redis_server.cluster_node(tmp_path / "b"))
            redis_server.meet(replica, master)
            until(lambda: replica.client.cluster("INFO")["cluster_state"] == "ok")
            replica.client.execute_command("CLUSTER", "REPLICATE", master.client.cluster("MYID"))
            until(lambda: replica.follows(master))
            yield Pair(master, replica)


@pytest.fixture
def telegram():
    with TelegramServer() as server:
        yield platforms.Telegram(server)


def refusal(response):
    return response.status_code, response.json()["code"]


@ON_CLUSTER_TOO
def test_nothing_is_acknowledged_started_or_sent_until_a_replica_holds_it(deploy, model, pair, telegram):
    site = deploy(WAITING | telegram.settings(), redis_url=pair.url)
    replica = site.start()
    user, phone = site.user(replica), telegram.phone(replica)
    billing, replying = Pause(), Pause()
    model.on("bill", after(billing, call(INVOICE)))
    model.on("hello", after(replying, say("Hi.")))
    bill = user.send("bill", session="billing")
    phone.say("hello")
    billing.reached()
    replying.reached()

    pair.cut()
    billing.release()
    replying.release()
    update = phone.makes.text("later")
    for _ in ("first", "repeat"):
        assert refusal(user.post("new", key="k", headers=ASYNC)) == (503, "not_replicated")
    assert phone.post(update).status_code == 503
    assert (site.ledger(), phone.shown()) == ([], [])

    pair.mend()
    assert user.ask("new", key="k") == "echo: new"
    assert user.ended(bill)["status"] == "done"
    phone.deliver(update)
    assert phone.sees(2) == ["Hi.", "echo: later"]
    assert site.ledger() == ["invoice acme"]
    assert sorted(model.asked) == ["bill", "bill", "hello", "later", "new"]


def test_no_answer_or_frame_is_shown_that_a_failover_could_take_back(deploy, model, pair):
    site = deploy(WAITING, redis_url=pair.url)
    user = site.user(site.start())
    pause = Pause()
    model.on("first", after(pause, say("One.")))
    with user.socket() as socket:
        turn = user.send("first")
        frames = socket.read_until("accepted")
        pause.reached()
        pair.cut()
        pause.release()
        until(lambda: user.turn(turn).get("status") != "running")
        assert user.turn(turn).get("code") == "not_replicated"
        socket.send(content="second", id="k")
        assert [frame["type"] for frame in socket.read_until("error") if "seq" in frame] == []

        pair.fail_over()
        frames += socket.read_until("done")
        socket.send(content="second", id="k")
        frames += socket.read_until("done")
    stored = [(frame["seq"], frame["type"]) for frame in frames if "seq" in frame]
    assert stored == [(1, "accepted"), (2, "done"), (3, "accepted"), (4, "done")]
    assert model.history("second") == ["first", "One."]


def test_a_takeover_after_a_failover_repeats_no_external_skill(deploy, model, pair):
    site = deploy(WAITING | {"lanes.lease_secs": 600}, redis_url=pair.url)
    first = site.start()
    user = site.user(first)
    pause = Pause()

    def think_again(exchange):
        """Asked afresh, a model need not put its calls in the same order."""
        afresh = exchange.body["messages"][-1]["role"] == "user"
        (call(("look_up", {"what": "acme"}), INVOICE) if afresh else say("Done."))(exchange)

    model.on(
        "bill", after(pause, call(("send_invoice", {"customer": "acme", "after": "never"}))), think_again
    )
    turn = user.send("bill")
    pause.reached()
    pair.cut()
    pause.release()
    until(lambda: pair.master.client.keys("*:journal:*"))
    pair.fail_over()
    until(site.ledger)

    first.stop()
    assert user.on(site.start()).ended(turn)["status"] == "done"
    assert site.ledger() == ["invoice acme"]


def test_without_waiting_a_failover_loses_a_message_and_repeats_a_skill(deploy, model, pair):
    site = deploy({"lanes.lease_secs": 1}, redis_url=pair.url)
    user = site.user(site.start())
    pause = Pause()
    model.on("bill", after(pause, call(INVOICE)), say("Billed."), call(INVOICE), say("Billed again."))
    bill = user.send("bill", session="billing")
    pause.reached()
    until(lambda: pair.replica.client.keys(f"*{bill}*"))

    pair.cut()
    lost = user.send("lost")
    pause.release()
    assert user.ended(bill)["response"] == "Billed."
    pair.fail_over()

    assert user.ended(bill)["response"] == "Billed again."
    assert site.ledger() == ["invoice acme"] * 2
    assert refusal(user.request("GET", f"/v1/turns/{lost}")) == (404, "not_found")


def test_a_message_that_was_merged_just_before_a_failover_is_answered_once(deploy, model, pair, telegram):
    site = deploy(WAITING | telegram.settings() | {"lanes.lease_secs": 600}, redis_url=pair.url)
    site.redis = pair.replica
    phone, pause = telegram.phone(site.start(), "owner"), Pause()
    phone.ask("/queue steer")
    model.on("first", after(pause, call(("memory_recall", {"query": "tea"}))))
    answering = Pause()
    model.on("steered in", after(answering, say("Answer.")), say("Answer again."))
    phone.say("first")
    pause.reached()
    phone.say("steered in")
    pair.cut()
    pause.release()
    until(
        lambda: any(
            "merged:0" in pair.master.client.hkeys(key) for key in pair.master.client.keys("*:journal:*")
        )
    )
    pair.fail_over()
    answering.release()
    phone.sees(2)
    platforms.wait_until_idle(site)
    assert phone.sees()[1:] == ["Answer."]
