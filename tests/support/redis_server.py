"""Real Redis servers on loopback, from the same program that the embedded default runs."""

import subprocess
from contextlib import suppress
from functools import cache

import redis

from agent_core.store.embedded import find_redis_server
from tests.support.waiting import free_port, until

program = cache(find_redis_server)


class RedisServer:
    def __init__(self, folder, *options):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis(
            port=self.port, host="127.0.0.1", decode_responses=True, retry=None, protocol=2
        )
        self._options = [*options, "--bind", "127.0.0.1", "--port", str(self.port)]
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill()
        self.client.close()

    def start(self):
        self.process = subprocess.Popen(
            [program(), *self._options], cwd=self.folder, stdout=subprocess.DEVNULL
        )
        until(self._answers)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()


def single(folder):
    return RedisServer(folder, "--appendonly", "yes", "--appendfsync", "always", "--save", "")


def cluster_node(folder):
    server = RedisServer(folder, "--cluster-enabled", "yes", "--cluster-port", str(free_port()), "--save", "")
    server.client.config_set("cluster-announce-ip", "127.0.0.1")
    server.url = f"redis+cluster://127.0.0.1:{server.port}"
    return server


def one_node_cluster(folder):
    server = cluster_node(folder)
    server.client.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
    until(lambda: server.client.cluster("INFO")["cluster_state"] == "ok")
    return server
