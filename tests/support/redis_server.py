"""Real Redis servers on loopback, from the same program that the embedded default runs."""

import subprocess
from contextlib import suppress
from functools import cache

import redis

from agent_core.store.embedded import find_redis_server
from agent_core.store.programs import install_program
from tests.support.waiting import free_port, until

program = cache(find_redis_server)


def redis_7():
    """The oldest release that Laneway supports."""
    return install_program("redis-server", "redis-server 7.0.*")


def valkey():
    return install_program("valkey-server", "valkey-server")


class RedisServer:
    def __init__(self, folder, *options, program=program):
        self._program = program()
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

    def start(self, *options):
        self.process = subprocess.Popen(
            [self._program, *self._options, *options], cwd=self.folder, stdout=subprocess.DEVNULL
        )
        until(self._answers, 60)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def follow(self, master):
        self.client.replicaof("127.0.0.1", master.port)
        until(lambda: self.follows(master))

    def follows(self, master):
        with suppress(redis.BusyLoadingError):
            link = self.client.info("replication")
            return (link.get("master_port"), link.get("master_link_status")) == (master.port, "up")

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()


def single(folder, program=program, sync="always"):
    return RedisServer(folder, "--appendonly", "yes", "--appendfsync", sync, "--save", "", program=program)


def unsynced(folder):
    """A kill loses nothing here either, and no call waits for a disk that another test keeps busy."""
    return single(folder, sync="no")


def in_memory(folder, *options):
    return RedisServer(folder, "--save", "", "--repl-diskless-sync-delay", "0", *options)


def cut_replication(master, replicas):
    """The replicas stay up, and a wrong password keeps them from connecting again."""
    for replica in replicas:
        replica.client.config_set("masterauth", "wrong")
    master.client.client_kill_filter(_type="replica")


def allow_replication(replicas):
    for replica in replicas:
        replica.client.config_set("masterauth", "")


def cluster_node(folder):
    server = in_memory(folder, "--cluster-enabled", "yes", "--cluster-port", str(free_port()))
    server.client.config_set("cluster-announce-ip", "127.0.0.1")
    server.url = f"redis+cluster://127.0.0.1:{server.port}"
    return server


def meet(node, other):
    bus_port = other.client.config_get("cluster-port")["cluster-port"]
    node.client.execute_command("CLUSTER", "MEET", "127.0.0.1", other.port, bus_port)


def one_node_cluster(folder):
    server = cluster_node(folder)
    server.client.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
    until(lambda: server.client.cluster("INFO")["cluster_state"] == "ok")
    return server
