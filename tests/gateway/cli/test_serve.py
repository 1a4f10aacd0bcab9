from importlib.metadata import version

import pytest

from tests.support.waiting import until


@pytest.mark.slow
def test_an_idle_replica_accepts_through_its_drain_delay_until_it_is_hurried(deploy):
    site = deploy({"gateway.drain_delay_secs": 600})
    leaving, _ = site.start_several(2)
    user = site.user(leaving)
    leaving.process.terminate()
    until(lambda: leaving.http.get("/ready").status_code == 503)
    assert user.ask("hello") == "echo: hello"
    assert leaving.stop() == 0


@pytest.mark.slow
def test_nodes_follows_replicas_through_load_a_drain_and_a_death(deploy, model):
    site = deploy({"lanes.shutdown_grace_secs": 60})
    assert site.run("nodes").stdout == "No replica is running.\n"
    edge, worker = site.start("--role", "edge"), site.start("--role", "worker")

    def rows(*columns):
        return sorted(tuple(row[column] for column in columns) for row in site.cli("nodes"))

    assert rows("role", "version") == [("edge", version("laneway")), ("worker", version("laneway"))]
    user = site.user(edge)
    pause = model.hold("slow")
    with user.socket() as socket:
        socket.send(content="slow")
        until(
            lambda: (
                rows("role", "turns", "capacity", "open_calls") == [("edge", 0, 0, 1), ("worker", 1, 1024, 0)]
            )
        )
        worker.process.terminate()
        until(lambda: rows("role", "state") == [("edge", "serving"), ("worker", "draining")])
        assert worker.http.get("/ready").status_code == 503
        pause.release()
        assert socket.read_until("done")[-1]["type"] == "done"
    assert worker.process.wait(10) == 0
    assert rows("role") == [("edge",)]

    edge.kill()
    until(lambda: rows("state") == [("silent",)])
    until(lambda: rows("role") == [], 20)
