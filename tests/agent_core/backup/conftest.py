from contextlib import ExitStack

import pytest

from tests.agent_core.backup.scenario import share_secret_key
from tests.support import redis_server
from tests.support.waiting import until


@pytest.fixture
def file(tmp_path):
    return tmp_path / "laneway.jsonl.gz"


@pytest.fixture
def source(deploy):
    return share_secret_key(deploy())


@pytest.fixture
def target(deploy, tmp_path):
    """Another home and another Redis, with the same secret key."""
    with redis_server.single(tmp_path / "target-store") as server:
        site = share_secret_key(deploy(redis_url=server.url, home=tmp_path / "target"))
        site.redis = server
        yield site


@pytest.fixture
def masters(tmp_path):
    with ExitStack() as stack:
        nodes = [stack.enter_context(redis_server.cluster_node(tmp_path / name)) for name in "abc"]
        bus_port = nodes[0].client.config_get("cluster-port")["cluster-port"]
        for number, (node, slots) in enumerate(
            zip(nodes, [(0, 5460), (5461, 10922), (10923, 16383)], strict=True)
        ):
            node.client.execute_command("CLUSTER", "SET-CONFIG-EPOCH", number + 1)
            node.client.execute_command("CLUSTER", "ADDSLOTSRANGE", *slots)
        for node in nodes[1:]:
            node.client.execute_command("CLUSTER", "MEET", "127.0.0.1", nodes[0].port, bus_port)
        until(lambda: all(node.client.cluster("INFO")["cluster_state"] == "ok" for node in nodes))
        yield nodes
