"""One replica with a great deal at once, or for a long time."""

import asyncio
import time
from collections import Counter
from statistics import median
from urllib.parse import urlsplit

import psutil

from tests.bench.cost import ROUNDS
from tests.bench.load import Figure, converse, each_of, names, p99, ratio, socket_after_a_turn, with_client
from tests.bench.rig import resident_bytes

SETTLE_SECS = 1


def burst(rig):
    """1,000 turns at once on a model that takes 2 s."""

    async def timed(http, target, session):
        began = time.monotonic()
        await target.turn(http, session)
        return time.monotonic() - began

    def once(target, sessions):
        return p99(
            with_client(lambda http: asyncio.gather(*(timed(http, target, each) for each in sessions)))
        )

    laneway, relay, count = rig.laneway(delay=2), rig.relay(delay=2), rig.count(1000)
    rounds = [[once(each, names(f"round-{n}", count)) for each in (laneway, relay)] for n in range(3)]
    ours, floor = zip(*rounds, strict=True)
    yield Figure("1,000 turns at once on a 2 s model, worst p99 of three", max(ours), "s", 3.5)
    yield Figure("  the relay", max(floor), "s")


def sockets(rig):
    """5,000 idle WebSockets that have each had a turn."""
    laneway, count = rig.laneway(), rig.count(5000)
    converse(laneway, names("warm", 32), 5)

    async def open_all(http):
        held, states = [], []

        async def add(number):
            socket = await socket_after_a_turn(http, laneway, f"socket-{number}")
            # Only a socket that is being read answers pings.
            held.append(asyncio.create_task(socket.receive()))

        for numbers in (range(32), range(32, 32 + count)):
            await each_of(numbers, 32, add)
            await asyncio.sleep(SETTLE_SECS)
            states.append(_state(laneway))
        assert laneway.replica.metric("websockets_open") == len(held)
        for reading in held:
            reading.cancel()
        return states

    few, many = with_client(open_all)
    yield Figure(
        "5,000 idle WebSockets, memory each", (many["bytes"] - few["bytes"]) / count / 1000, "KB", 100
    )
    yield Figure("  Redis connections with 32 sockets", few["connections"], "")
    yield Figure("  with all of them", many["connections"], "", few["connections"] + 2)


def start(rig):
    """From the command to a 200 from /ready, and the memory then."""
    site, _ = rig.site()
    secs, resident = [], []
    for _ in range(rig.count(ROUNDS)):
        began = time.monotonic()
        replica = site.start()
        replica.http.get("/ready").raise_for_status()
        secs.append(time.monotonic() - began)
        time.sleep(SETTLE_SECS)
        resident.append(resident_bytes(replica.process))
        replica.stop()
    yield Figure("Start to ready", median(secs), "s", 2)
    yield Figure("Idle memory", median(resident) / 10**6, "MB", 125)


def soak(rig):
    """100,000 turns, each in a new conversation, and then the CPU a turn on that store."""
    crowded, tenth = rig.laneway(), rig.count(10_000)

    async def turn(http, number):
        session = f"soak-{number}"
        if number % 10 == 0:
            await (await socket_after_a_turn(http, crowded, session)).close()
        else:
            accept = {"Accept": "text/event-stream"} if number % 10 == 1 else {}
            await crowded.turn(http, session, {"Idempotency-Key": session, **accept})

    states = []
    for part in range(10):
        numbers = range(part * tenth, (part + 1) * tenth)
        with_client(lambda http, numbers=numbers: each_of(numbers, 32, lambda number: turn(http, number)))
        if part in (0, 9):
            time.sleep(SETTLE_SECS)
            states.append(_state(crowded))
    first, last = states
    yield Figure(
        "Soak, memory after 100,000 turns against 10,000", last["bytes"] / first["bytes"], "times", 1.05
    )
    for name in ("tasks", "files", "connections"):
        yield Figure(f"  more {name}", last[name] - first[name], "", 2)
    yield Figure(
        "  Redis's memory", crowded.redis.client.info()["used_memory"] / (10 * tenth), "bytes a turn"
    )

    quiet, many, few = rig.laneway(), [], []
    sessions = names("measured", 100)
    for _ in range(ROUNDS + 1):
        few.append(sum(converse(quiet, sessions, rig.count(10)).values()))
        many.append(sum(converse(crowded, sessions, rig.count(10)).values()))
    yield Figure("100,000 conversations against 100, CPU with Redis", ratio(many[1:], few[1:]), "times", 1.2)


def flood(rig):
    """50,000 more messages from a principal whose queue is full."""
    caps = {"lanes.max_in_flight_per_principal": 10, "lanes.max_queued_per_principal": rig.count(5000)}
    # A turn that gave up on the model would add keys of its own.
    laneway = rig.laneway(caps | {"providers.main.stall_timeout_secs": 250}, delay=250)
    headers, statuses = laneway.headers | {"Prefer": "respond-async"}, Counter()

    async def post(http, number):
        async with http.post(
            f"{laneway.url}/webhook", json=laneway.body(str(number)), headers=headers
        ) as reply:
            await reply.read()
            statuses[reply.status] += 1

    def send(numbers):
        with_client(lambda http: each_of(numbers, 64, lambda number: post(http, number)))
        return resident_bytes(laneway.replica.process), laneway.redis.client.dbsize()

    filled = rig.count(10_000)
    before, after = send(range(filled)), send(range(filled, 6 * filled))
    assert set(statuses) == {202, 429}
    yield Figure("Flood, messages taken with room for 5,010", statuses[202], "")
    yield Figure("  memory after 50,000 more refusals", after[0] / before[0], "times", 1.05)
    yield Figure("  more keys in Redis", after[1] - before[1], "", 2)


def _state(laneway):
    """Timers start a few tasks, and the pool for the model is as large as the last few seconds needed."""
    model_port = urlsplit(laneway.model_url).port
    peers = [
        each.raddr for each in psutil.Process(laneway.replica.process.pid).net_connections() if each.raddr
    ]
    pooled = sum(peer.port == model_port for peer in peers)
    return {
        "bytes": resident_bytes(laneway.replica.process),
        "tasks": min(laneway.replica.metric("tasks") for _ in range(3)),
        "files": laneway.replica.metric("process_open_fds") - pooled,
        "connections": laneway.redis.client.info("clients")["connected_clients"],
    }
