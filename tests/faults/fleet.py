"""The replicas of a fault run. One that is started again takes its seat under a new name."""

import asyncio
import itertools
import shutil
from dataclasses import dataclass
from pathlib import Path

from tests.faults.record import HISTORY_TURNS, LEASE_SECS, MODEL_TRIES
from tests.faults.witnesses import STALL_SECS
from tests.support.deployment import LANEWAY, Deployment, Replica

WEBHOOK_WAIT_SECS = 3
SETTINGS = {
    "lanes.lease_secs": LEASE_SECS,
    "lanes.shutdown_grace_secs": 0.5,
    "memory.auto_save": True,
    "sessions.max_history_turns": HISTORY_TURNS,
    "providers.main.max_retries": MODEL_TRIES - 1,
    "providers.main.stall_timeout_secs": STALL_SECS,
    "autonomy.max_actions_per_hour": 10**6,
    "schedules.min_interval_secs": 1,
    "schedules.history": 100,
    "gateway.webhook_wait_secs": WEBHOOK_WAIT_SECS,
}


@dataclass
class Node:
    name: str
    seat: int
    role: str
    replica: Replica
    open_calls: int = 0


class Fleet:
    def __init__(self, home, store, model, bank, telegram, settings, source=None):
        """`source` is a folder with a copy of the packages, to run in place of the installed ones."""
        self.site = Deployment(home, store.url, model, SETTINGS | store.settings | settings)
        shutil.copy(Path(__file__).with_name("plugin.py"), home / "plugins" / "plugin.py")
        self.nodes, self.roles = [], {}
        self._store, self._telegram = store, telegram
        self._variables = {"FAULTS_BANK_PORT": str(bank.port)}
        if source:
            self._variables["PYTHONPATH"] = str(source)
        self._numbers = itertools.count(1)
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for replica in self._started:
            replica.close(gently=False)

    @property
    def edges(self):
        return [node for node in self.nodes if node.role != "worker"]

    @property
    def workers(self):
        return [node for node in self.nodes if node.role != "edge"]

    async def start(self, seat, role):
        name = f"node{next(self._numbers)}"
        self.roles[name] = role
        environment = self.site.environment(
            FAULTS_NODE=name,
            LANEWAY_PROVIDERS__MAIN__MODEL=name,
            LANEWAY_CHANNELS__TELEGRAM__API_BASE=f"{self._telegram.url}/{name}",
            LANEWAY_REDIS__URL=self._store.url_for(seat),
            **self._variables,
        )
        command = [LANEWAY, "serve", "--port", "0", "--json", "--role", role]
        replica = Replica(command, environment, self.site.home / f"{name}.log")
        self._started.append(replica)
        await asyncio.to_thread(replica.wait_until_serving)
        self.nodes.append(Node(name, seat, role, replica))
        self.nodes.sort(key=lambda node: node.seat)

    async def replace(self, node):
        """Once it has exited. Clients stop calling it then, as its port may go to a stranger."""
        await asyncio.to_thread(node.replica.process.wait, 30)
        self.nodes.remove(node)
        await self.start(node.seat, node.role)

    def crashes(self):
        return [line for replica in self._started for line in replica.bugs()]
