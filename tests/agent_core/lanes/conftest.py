import pytest

from tests.support import redis_server


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with redis_server.one_node_cluster(tmp_path_factory.mktemp("cluster")) as server:
        yield server


@pytest.fixture(params=["single", pytest.param("cluster", marks=pytest.mark.slow)])
def redis(request, redis):
    """Every lane test runs on Cluster too, which refuses a script that crosses a slot."""
    if request.param == "single":
        return redis
    cluster = request.getfixturevalue("cluster")
    cluster.client.flushall()
    return cluster
