"""The arrangements of Redis that a fault run can use. Each method blocks until its change is complete."""

import re
import time
from contextlib import ExitStack

from tests.support import redis_server
from tests.support.lossy_proxy import LossyProxy
from tests.support.waiting import until

SLOTS = 16384
MASTER_NAME = "main"


class Store(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.settings = {}

    def __enter__(self):
        try:
            self._start()
        except BaseException:
            self.close()
            raise
        return self

    def url_for(self, seat):
        return self.url


class Single(Store):
    """One server that syncs every write. Each seat reaches it through a proxy of its own."""

    def __init__(self, folder, program=redis_server.program):
        super().__init__(folder)
        self._program = program
        self.proxies = {}

    def _start(self):
        self.server = self.enter_context(redis_server.single(self.folder, self._program))
        self.url = self.server.url

    def url_for(self, seat):
        if seat not in self.proxies:
            self.proxies[seat] = self.enter_context(LossyProxy(self.server.port))
        return self.proxies[seat].url


class Sentinels(Store):
    """A master, two replicas and three sentinels."""

    def __init__(self, folder):
        super().__init__(folder)
        self.settings = {"redis.wait_for_replicas": 1}

    def _start(self):
        self.master, *self.replicas = (
            self.enter_context(redis_server.in_memory(self.folder / f"server{number}")) for number in range(3)
        )
        for replica in self.replicas:
            replica.follow(self.master)
        self._sentinels = [self._start_sentinel(self.folder / f"sentinel{number}") for number in range(3)]
        hosts = ",".join(f"127.0.0.1:{sentinel.port}" for sentinel in self._sentinels)
        self.url = f"redis+sentinel://{hosts}/{MASTER_NAME}"
        until(self._are_acquainted, 30)

    def cut_replication(self):
        redis_server.cut_replication(self.master, self.replicas)

    def await_new_master(self):
        """The dead one then comes back, as a replica of the one that the sentinels have chosen."""
        old, servers = self.master, [self.master, *self.replicas]
        redis_server.allow_replication(self.replicas)
        port = until(lambda: self._agreed_port_other_than(old.port), 90)
        self.master = next(server for server in servers if server.port == port)
        self.replicas = [server for server in servers if server is not self.master]
        old.start("--replicaof", "127.0.0.1", str(port))
        until(lambda: all(replica.follows(self.master) for replica in self.replicas), 60)

    def _start_sentinel(self, folder):
        folder.mkdir(parents=True)
        (folder / "sentinel.conf").write_text(
            f"sentinel monitor {MASTER_NAME} 127.0.0.1 {self.master.port} 2\n"
            f"sentinel down-after-milliseconds {MASTER_NAME} 2000\n"
            f"sentinel failover-timeout {MASTER_NAME} 4000\n"
        )
        return self.enter_context(redis_server.RedisServer(folder, "sentinel.conf", "--sentinel"))

    def _views(self):
        return [sentinel.client.sentinel_master(MASTER_NAME) for sentinel in self._sentinels]

    def _are_acquainted(self):
        return all((view["num-slaves"], view["num-other-sentinels"]) == (2, 2) for view in self._views())

    def _agreed_port_other_than(self, old_port):
        ports = {view["port"] for view in self._views()}
        return len(ports) == 1 and old_port not in ports and ports.pop()


class Cluster(Store):
    """Three masters."""

    def _start(self):
        self.masters = [
            self.enter_context(redis_server.cluster_node(self.folder / f"master{number}"))
            for number in range(3)
        ]
        for number, master in enumerate(self.masters):
            first, last = SLOTS * number // 3, SLOTS * (number + 1) // 3 - 1
            master.client.execute_command("CLUSTER", "SET-CONFIG-EPOCH", number + 1)
            master.client.execute_command("CLUSTER", "ADDSLOTSRANGE", first, last)
        for master in self.masters[1:]:
            redis_server.meet(self.masters[0], master)
        until(lambda: all(each.client.cluster("INFO")["cluster_state"] == "ok" for each in self.masters), 30)
        self.url = "redis+cluster://" + ",".join(f"127.0.0.1:{master.port}" for master in self.masters)

    def reshard(self):
        """Moves every slot that holds a key to the next master, as `redis-cli --cluster reshard` does."""
        moves = [
            (slot, source, target)
            for source, target in zip(self.masters, [*self.masters[1:], self.masters[0]], strict=True)
            for slot in _used_slots(source)
        ]
        for move in moves:
            self._move(*move)
        return len(moves)

    def _move(self, slot, source, target):
        old, new = source.client.execute_command, target.client.execute_command
        new("CLUSTER", "SETSLOT", slot, "IMPORTING", old("CLUSTER", "MYID"))
        old("CLUSTER", "SETSLOT", slot, "MIGRATING", new("CLUSTER", "MYID"))
        half = old("CLUSTER", "COUNTKEYSINSLOT", slot) // 2 + 1
        while keys := old("CLUSTER", "GETKEYSINSLOT", slot, half):
            old("MIGRATE", "127.0.0.1", target.port, "", 0, 5000, "KEYS", *keys)
            # Long enough for traffic to meet a slot whose keys are on two nodes.
            time.sleep(0.05)
        for master in sorted(self.masters, key=lambda each: (each is not target, each is not source)):
            master.client.execute_command("CLUSTER", "SETSLOT", slot, "NODE", new("CLUSTER", "MYID"))


def _used_slots(master):
    tags = {re.search("{.*?}", key)[0] for key in master.client.scan_iter(count=1000)}
    return sorted({master.client.execute_command("CLUSTER", "KEYSLOT", tag) for tag in tags})
