"""What schedules cost while they wait, and how soon they start when all are due at once."""

import time
from datetime import UTC, datetime

from tests.bench.load import Figure, each_of, with_client
from tests.bench.rig import MESSAGE, Laneway
from tests.bench.updates import telegram_settings
from tests.support.waiting import until

PRINCIPALS = 100
IDLE_SECS = 30
# Ample for making one schedule.
SECS_TO_ADD = 0.005


def timers(rig):
    """The CPU of a replica and its Redis with 10,000 schedules that wait, beside a pair with none."""
    site, redis = rig.site()
    loaded, empty = Laneway(site, site.start(), redis, rig.outside_url), rig.laneway()
    before, count = redis.client.info()["used_memory"], rig.count(10_000)
    _add(_users(rig, site), count, lambda number: {"when": f"every {24 + number % 100}h", "text": MESSAGE})
    time.sleep(1)

    secs, began = max(1, rig.count(IDLE_SECS)), [each.cpu() for each in (loaded, empty)]
    time.sleep(secs)
    ours, floor = (
        (sum(each.cpu().values()) - sum(start.values())) / secs * 100
        for each, start in zip((loaded, empty), began, strict=True)
    )
    yield Figure(
        "10,000 idle schedules, CPU with Redis beyond that with none",
        round(ours - floor, 3) + 0.0,
        "% of a core",
        0.2,
    )
    yield Figure("  with none", floor, "% of a core")
    yield Figure("  Redis's memory", (redis.client.info()["used_memory"] - before) / count, "bytes each")


def due(rig):
    """1,000 schedules that are due at one instant, on three replicas, each for a Telegram chat of its own."""
    site, _ = rig.site(telegram_settings(rig))
    site.start_several(3)
    users, count = _users(rig, site), rig.count(1000)
    texts = _lateness(site, users, count, "text")
    yield Figure("1,000 texts due at one instant, the last to start", max(texts), "s", 5)
    tasks = _lateness(site, users, count, "task")
    yield Figure("  1,000 agent tasks", max(tasks), "s", 5)


def _lateness(site, users, count, action):
    def delivered():
        time.sleep(0.5)
        return sum(each.metric("turns_total", kind="delivery", status="done") for each in site.replicas)

    at, earlier = round(time.time() + 2 + count * SECS_TO_ADD), delivered()
    when = datetime.fromtimestamp(at, UTC).isoformat()
    _add(users, count, lambda number: {"when": when, action: MESSAGE, "to": f"telegram:{number + 1}"})
    time.sleep(max(0, at - time.time()))
    until(lambda: delivered() == earlier + count, 120)
    listed = [each for user in users for each in user.request("GET", "/v1/schedules").json()["schedules"]]
    runs = [each["last_run"] for each in listed if each["action"] == action]
    assert [run["status"] for run in runs] == ["done"] * count
    return [run["late_secs"] for run in runs]


def _users(rig, site):
    return [site.user(site.replicas[0]) for _ in range(rig.count(PRINCIPALS))]


def _add(users, count, body_for):
    async def add(http, number):
        user = users[number % len(users)]
        url = f"{user.replica.url}/v1/schedules"
        async with http.post(url, json=body_for(number), headers=user.headers) as response:
            assert response.status == 201, await response.text()

    with_client(lambda http: each_of(range(count), 32, lambda number: add(http, number)))
