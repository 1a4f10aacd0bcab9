"""What `redis.url` can name, and what it must not."""

import subprocess

import pytest

from tests.support import redis_server
from tests.support.waiting import free_port, until

pytestmark = pytest.mark.slow


@pytest.fixture
def tls(tmp_path):
    """Options for a server that also listens with TLS and asks for a certificate, and the query for it."""
    certificate, key = str(tmp_path / "loopback.crt"), str(tmp_path / "loopback.key")
    subject = ["-subj", "/CN=loopback", "-addext", "subjectAltName=IP:127.0.0.1"]
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject]
    subprocess.run([*request, "-out", certificate, "-keyout", key], check=True, capture_output=True)

    def options(port):
        files = ["--tls-cert-file", certificate, "--tls-key-file", key, "--tls-ca-cert-file", certificate]
        return ["--tls-port", str(port), *files]

    return options, f"ssl_ca_certs={certificate}&ssl_certfile={certificate}&ssl_keyfile={key}"


def answers(site):
    replica = site.start()
    code = replica.pairing_code
    token = replica.pair(code).json()["token"]
    reply = replica.http.post(
        "/webhook", json={"message": "hi"}, headers={"Authorization": f"Bearer {token}"}
    )
    return reply.json()["response"] == "echo: hi"


def test_one_server_is_reached_over_tls(deploy, tls, tmp_path):
    (options, query), port = tls, free_port()
    with redis_server.RedisServer(tmp_path / "server", *options(port)):
        assert answers(deploy(redis_url=f"rediss://127.0.0.1:{port}?{query}"))


def test_a_cluster_is_reached_over_tls_and_only_by_its_own_scheme(deploy, tls, tmp_path):
    (options, query), port = tls, free_port()
    cluster = [
        "--cluster-enabled",
        "yes",
        "--cluster-port",
        str(free_port()),
        "--cluster-announce-ip",
        "127.0.0.1",
    ]
    with redis_server.RedisServer(tmp_path / "node", *cluster, *options(port)) as node:
        node.client.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        until(lambda: node.client.cluster("INFO")["cluster_state"] == "ok")
        assert "redis+cluster://" in deploy(redis_url=node.url).run("nodes").stderr
        assert deploy(redis_url=f"rediss+cluster://127.0.0.1:{port}").run("nodes").returncode == 1
        assert answers(deploy(redis_url=f"rediss+cluster://127.0.0.1:{port}?{query}"))


def test_sentinels_are_reached_over_tls_with_a_password_of_their_own(deploy, tls, tmp_path):
    (options, query), master_port, port = tls, free_port(), free_port()
    (tmp_path / "sentinel.conf").write_text(f"sentinel monitor main 127.0.0.1 {master_port} 1\n")
    watching = ["sentinel.conf", "--sentinel", "--tls-replication", "yes", *options(port)]
    with (
        redis_server.RedisServer(tmp_path / "master", *options(master_port)),
        redis_server.RedisServer(tmp_path, *watching) as sentinel,
    ):
        sentinel.client.execute_command("ACL", "SETUSER", "default", ">watchword")
        url = f"rediss+sentinel://127.0.0.1:{port}/main?{query}"
        assert "no sentinel named its master" in deploy(redis_url=url).run("nodes").stderr
        assert answers(deploy(redis_url=url + "&sentinel_password=watchword"))


def test_a_replica_is_not_ready_while_its_redis_is_read_only(deploy, redis):
    replica = deploy().start()
    redis.client.replicaof("127.0.0.1", free_port())
    assert replica.http.get("/ready").status_code == 503
    assert "ReadOnlyError" in until(lambda: replica.log("redis_away"))[0]["cause"]
    redis.client.replicaof("NO", "ONE")
    until(lambda: replica.http.get("/ready").status_code == 200)
