from contextlib import ExitStack

import pytest
from redis.crc import key_slot

from tests.faults import stores
from tests.faults.checker import check
from tests.faults.harness import Plan, run
from tests.support import redis_server
from tests.support.waiting import until

pytestmark = pytest.mark.slow


@pytest.mark.timeout(300)
def test_the_promises_hold_through_a_sentinel_failover(tmp_path):
    assert check(run(Plan(topology="sentinel", kinds=("fail_over", "kill")), tmp_path)).breaches == {}


@pytest.mark.timeout(300)
def test_the_promises_hold_while_a_cluster_is_resharded(tmp_path):
    assert check(run(Plan(topology="cluster", kinds=("reshard", "kill"), faults=4), tmp_path)).breaches == {}


def test_a_cluster_keeps_its_messages_when_the_master_of_the_tokens_dies(deploy, model, tmp_path):
    with stores.Cluster(tmp_path / "cluster") as cluster, ExitStack() as stack:
        spares = [stack.enter_context(redis_server.cluster_node(tmp_path / name)) for name in "ab"]
        nodes = [*cluster.masters, *spares]
        doomed = cluster.masters[key_slot(b"identity") * 3 // stores.SLOTS]
        for node in nodes:
            node.client.config_set("cluster-node-timeout", 2000)
        for spare in spares:
            redis_server.meet(spare, doomed)
        until(lambda: all(len(node.client.cluster("NODES")) == len(nodes) for node in nodes), 30)
        for spare in spares:
            until(lambda spare=spare: spare.client.cluster("INFO")["cluster_state"] == "ok")
            spare.client.execute_command("CLUSTER", "REPLICATE", doomed.client.cluster("MYID"))
        until(lambda: all(spare.follows(doomed) for spare in spares), 30)

        site = deploy(redis_url=cluster.url)
        user = site.user(site.start("--role", "edge"))
        turns = {user.send(f"message {number}", session=str(number)): number for number in range(48)}
        offset = doomed.client.info("replication")["master_repl_offset"]
        until(
            lambda: all(spare.client.info("replication")["master_repl_offset"] >= offset for spare in spares)
        )
        doomed.kill()
        until(lambda: user.post("/help").status_code == 200, 40)
        site.start("--role", "worker")
        for turn, number in turns.items():
            assert user.ended(turn)["response"] == f"echo: message {number}"
        assert len(model.asked) == len(turns)


def test_each_master_of_a_cluster_gets_its_share_of_the_shards(deploy, tmp_path):
    with stores.Cluster(tmp_path / "cluster") as cluster:
        site = deploy(redis_url=cluster.url)
        user = site.user(site.start(), name="sender")
        for number in range(100):
            user.ask("/help", session=str(number))
        shards = [{key.split("}")[0] for key in each.client.keys("*:lane:*")} for each in cluster.masters]
        assert sorted(map(len, shards)) in ([5, 5, 6], [4, 6, 6])


def test_a_sentinel_address_leads_to_its_master(deploy, redis, tmp_path):
    (tmp_path / "sentinel.conf").write_text(f"sentinel monitor main 127.0.0.1 {redis.port} 1\n")
    with redis_server.RedisServer(tmp_path, "sentinel.conf", "--sentinel") as sentinel:
        site = deploy(redis_url=f"redis+sentinel://127.0.0.1:{sentinel.port}/main/3")
        user = site.user(site.start())
        assert list(user.stream("hello"))[-1]["full_response"] == "echo: hello"
        assert list(redis.client.info("keyspace")) == ["db3"]


def test_no_script_runs_on_a_slot_whose_keys_are_split_over_two_nodes(deploy, model, tmp_path):
    with (
        redis_server.one_node_cluster(tmp_path / "a") as source,
        redis_server.cluster_node(tmp_path / "b") as target,
    ):
        old, new = source.client.execute_command, target.client.execute_command
        redis_server.meet(source, target)
        until(lambda: target.client.cluster("INFO")["cluster_state"] == "ok")
        # A client knows only the nodes that own a slot.
        for node in (new, old):
            until(lambda node=node: len(node("CLUSTER", "LINKS")) == 2)
            node("CLUSTER", "SETSLOT", 0, "NODE", new("CLUSTER", "MYID"))
        site = deploy(redis_url=source.url)
        user = site.user(site.start())
        user.ask("before")

        slot = old("CLUSTER", "KEYSLOT", source.client.keys("*:log:*")[0])
        new("CLUSTER", "SETSLOT", slot, "IMPORTING", old("CLUSTER", "MYID"))
        old("CLUSTER", "SETSLOT", slot, "MIGRATING", new("CLUSTER", "MYID"))
        assert user.post("during").status_code == 503

        old(
            "MIGRATE",
            "127.0.0.1",
            target.port,
            "",
            0,
            5000,
            "KEYS",
            *old("CLUSTER", "GETKEYSINSLOT", slot, 100),
        )
        for node in (new, old):
            node("CLUSTER", "SETSLOT", slot, "NODE", new("CLUSTER", "MYID"))
        user.ask("after")
        assert model.history("after") == ["before", "echo: before"]
