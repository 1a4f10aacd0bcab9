"""One fault run, from a plan to a record."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tests.faults import stores
from tests.faults.faults import Faults
from tests.faults.fleet import Fleet
from tests.faults.record import Record
from tests.faults.snares import Snares
from tests.faults.traffic import CHATS, Traffic
from tests.faults.witnesses import Bank, Model, Telegram
from tests.support import platforms, redis_server

ANYWHERE = ("kill", "pause", "terminate", "model_fails", "model_hangs", "telegram_hangs_up")
ON_ONE_SERVER = (*ANYWHERE, "restart_redis", "partition", "cut_connections", "lose_replies")


@dataclass(frozen=True)
class Topology:
    store: Callable
    kinds: tuple
    roles: tuple = ("all", "all", "all")


TOPOLOGIES = {
    "single": Topology(stores.Single, ON_ONE_SERVER),
    "redis7": Topology(partial(stores.Single, program=redis_server.redis_7), ON_ONE_SERVER),
    "valkey": Topology(partial(stores.Single, program=redis_server.valkey), ON_ONE_SERVER),
    "roles": Topology(stores.Single, (*ON_ONE_SERVER, "kill_edge"), ("edge", "edge", "worker", "worker")),
    "sentinel": Topology(stores.Sentinels, (*ANYWHERE, "fail_over")),
    "cluster": Topology(stores.Cluster, (*ANYWHERE, "reshard")),
}


@dataclass(frozen=True)
class Plan:
    """Traffic lasts until the faults are over and `messages` are sent. No `faults` is one of each kind."""

    seed: int = 1
    messages: int = 200
    faults: int | None = None
    topology: str = "single"
    kinds: tuple = ()
    polling: bool = False
    messages_per_sec: float = 30
    patience_secs: float = 30
    source: Path | None = None


def run(plan, folder, on_fault=lambda fault: None):
    topology = TOPOLOGIES[plan.topology]
    record, snares = Record(plan.kinds or topology.kinds), Snares()
    with ExitStack() as stack:
        store = stack.enter_context(topology.store(folder / "store"))
        model = stack.enter_context(Model(record, snares, plan.seed))
        bank = stack.enter_context(Bank(record, snares))
        telegram = stack.enter_context(Telegram(record, snares))
        settings = _telegram_settings(telegram, plan.polling)
        fleet = stack.enter_context(
            Fleet(folder / "home", store, model, bank, telegram, settings, plan.source)
        )
        traffic = Traffic(record, fleet, telegram, plan)
        faults = Faults(record, fleet, store, snares, model, telegram, plan.seed)

        async def play():
            await asyncio.gather(*(fleet.start(seat, role) for seat, role in enumerate(topology.roles)))
            count = plan.faults or len(record.planned_kinds)
            await traffic.run_through(partial(faults.inflict, count, plan.messages, on_fault))

        asyncio.run(play())
        record.roles = fleet.roles
        record.dead_letters = fleet.site.cli("dead-letters", "list", "--limit", "1000")
        record.surprises += [f"a stand-in refused: {each}" for each in model.refusals + telegram.refusals]
        record.surprises += [f"a replica logged: {line}" for line in fleet.crashes()]
    (folder / "record.txt").write_text(record.as_lines())
    return record


def _telegram_settings(server, polling):
    secret = None if polling else platforms.WEBHOOK_SECRET
    return platforms.Telegram(server).settings(
        owners=list(CHATS), allow_from=None, webhook_secret=secret, sends_per_second=1000
    )
