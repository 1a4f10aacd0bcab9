"""The faults, one method for each kind. They strike one after another, each at work that is in flight."""

import asyncio
import random
import signal
import time

from tests.faults.record import LEASE_SECS, MODEL_TRIES, TRANSPORTS, Fault
from tests.faults.snares import eventually
from tests.faults.witnesses import FAILURES, hang

TAKEOVERS = ("kill", "pause", "terminate", "partition")
WAIT_SECS = 20
# A replica may go a while without running a skill or a delivery, and a held send must not time out.
RARE_CATCH_SECS = 3
LOST_SHARE = 0.3


class Faults:
    def __init__(self, record, fleet, store, snares, model, telegram, seed):
        self._record, self._fleet, self._store = record, fleet, store
        self._snares, self._model, self._telegram = snares, model, telegram
        self._chance = random.Random(f"{seed} faults")

    async def inflict(self, count, messages, on_fault):
        """Spread over the messages, and in shuffled rounds, so that no kind comes again before all have."""
        kinds = []
        while len(kinds) < count:
            kinds += self._chance.sample(self._record.planned_kinds, len(self._record.planned_kinds))
        for number, kind in enumerate(kinds[:count]):
            await self._traffic_reaches(messages * number / count)
            fault = Fault(kind, began=time.monotonic())
            try:
                await getattr(self, kind)(fault)
            finally:
                self._snares.release()
            fault.ended = fault.ended or time.monotonic()
            self._record.faults.append(fault)
            on_fault(fault)

    async def kill(self, fault):
        await self._end_a_worker(fault, signal.SIGKILL)

    async def terminate(self, fault):
        await self._end_a_worker(fault, signal.SIGTERM)

    async def kill_edge(self, fault):
        node = self._chance.choice(self._fleet.edges)
        await self._catch_work(fault, self._fleet.workers)
        await eventually(lambda: node.open_calls, WAIT_SECS)
        fault.caught = {"callers": node.open_calls} if node.open_calls else {}
        fault.unseats = ()
        node.replica.process.kill()
        self._snares.release()
        await self._fleet.replace(node)

    async def pause(self, fault):
        node = await self._pick_a_worker(fault)
        node.replica.process.send_signal(signal.SIGSTOP)
        # The answers wait in its sockets, so it wakes with results that it must not use.
        self._snares.release()
        await self._taken_over(fault)
        await asyncio.sleep(self._chance.uniform(0, 0.5))
        node.replica.process.send_signal(signal.SIGCONT)

    async def partition(self, fault):
        proxy = self._store.proxies[(await self._pick_a_worker(fault)).seat]
        with proxy.stalled():
            self._snares.release()
            await self._taken_over(fault)

    async def cut_connections(self, fault):
        await self._catch_work(fault, self._fleet.workers)
        for _ in range(5):
            for proxy in self._store.proxies.values():
                proxy.cut_connections()
            self._snares.release()
            await asyncio.sleep(0.3)

    async def lose_replies(self, fault):
        await self._catch_work(fault, self._fleet.workers)
        proxies, chance = self._store.proxies.values(), random.Random(self._chance.random())
        for proxy in proxies:
            proxy.lost.clear()
            proxy.lose_when = lambda request, reply: b"EVAL" in request and chance.random() < LOST_SHARE
        self._snares.release()
        await asyncio.sleep(2)
        for proxy in proxies:
            proxy.lose_when = lambda request, reply: False
        if not any(proxy.lost for proxy in proxies):
            fault.caught = {}

    async def restart_redis(self, fault):
        await self._catch_work(fault, self._fleet.workers)
        self._store.server.kill()
        self._snares.release()
        await asyncio.sleep(self._chance.uniform(0.2, 1.5 * LEASE_SECS))
        await asyncio.to_thread(self._store.server.start)

    async def fail_over(self, fault):
        await self._catch_work(fault, self._fleet.workers)
        # On loopback a replica is never behind. This gives the master writes that die with it.
        self._store.cut_replication()
        self._snares.release()
        await asyncio.sleep(1)
        self._store.master.kill()
        fault.loses_writes_until = time.monotonic()
        await asyncio.to_thread(self._store.await_new_master)

    async def reshard(self, fault):
        await self._catch_work(fault, self._fleet.workers)
        asyncio.get_running_loop().call_later(0.5, self._snares.release)
        if not await asyncio.to_thread(self._store.reshard):
            fault.caught = {}

    async def model_fails(self, fault):
        """On each transport one message fails for good, and one gets through on a retry."""
        for transport in TRANSPORTS:
            for count in (MODEL_TRIES, 1):
                self._model.spoil(transport, self._chance.choices(FAILURES, k=count))
        await self._spoiled(fault)

    async def model_hangs(self, fault):
        for transport in TRANSPORTS:
            self._model.spoil(transport, [hang])
        await self._spoiled(fault)

    async def telegram_hangs_up(self, fault):
        self._telegram.drops_left = 3
        if await eventually(lambda: not self._telegram.drops_left, WAIT_SECS):
            fault.caught = {"sends": 3}

    async def _traffic_reaches(self, messages):
        """Or stands still, which the checker will report."""
        sent = None
        while sent != (sent := len(self._record.messages)):
            if await eventually(lambda: len(self._record.messages) >= messages, WAIT_SECS):
                return

    async def _spoiled(self, fault):
        if await eventually(self._model.has_spoiled_all, WAIT_SECS):
            fault.caught = {"calls": len(TRANSPORTS)}

    async def _end_a_worker(self, fault, number):
        node = await self._pick_a_worker(fault)
        node.replica.process.send_signal(number)
        await asyncio.gather(self._fleet.replace(node), self._taken_over(fault))

    async def _pick_a_worker(self, fault):
        node = self._chance.choice(self._fleet.workers)
        await self._catch_work(fault, [node])
        return node

    async def _catch_work(self, fault, nodes):
        """The model's call comes last, since it is the first to time out."""
        names = tuple(node.name for node in nodes)
        waits = {"step": WAIT_SECS, "send": RARE_CATCH_SECS, "skill": RARE_CATCH_SECS, "model": WAIT_SECS}
        for spot, secs in waits.items():
            if text := await self._snares.catch(spot, names, secs):
                fault.caught[spot] = text
        fault.began = time.monotonic()
        fault.unseats = names

    async def _taken_over(self, fault):
        first = len(self._record.calls)
        held = {fault.caught[spot] for spot in ("skill", "model") if spot in fault.caught}

        def resumed():
            return {call.text for call in self._record.calls[first:] if call.node not in fault.unseats}

        await eventually(lambda: held <= resumed(), WAIT_SECS)
