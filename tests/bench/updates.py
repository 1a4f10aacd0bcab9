"""How long Telegram waits for an update to be stored and acknowledged."""

import asyncio
import itertools
import time

from tests.bench.load import Figure, p99, with_client
from tests.bench.rig import MESSAGE

SECRET = "bench-secret"
PER_SECOND = 200
CHATS = 1000
update_ids = itertools.count(1)


def telegram_settings(rig):
    channel = {
        "bot_token": "1:bench",
        "api_base": rig.outside_url,
        "webhook_secret": SECRET,
        "allow_from": ["*"],
    }
    return {f"channels.telegram.{key}": value for key, value in channel.items()}


def updates(rig):
    """Telegram updates at 200 a second, beside a route that stores nothing."""
    settings = telegram_settings(rig)
    count = rig.count(20 * PER_SECOND)
    floor = _p99_ms(rig.relay(), count)
    yield Figure("Updates at 200 a second, p99 of a route that stores nothing", floor, "ms")
    for role, label in (("edge", "an edge"), ("all", "a replica that also runs the turns")):
        laneway = rig.laneway(settings, ["--role", role])
        ours = _p99_ms(laneway, count)
        assert laneway.replica.metric("channel_events_total", outcome="accepted") == count + PER_SECOND
        laneway.replica.kill()
        yield Figure(f"  {label}", ours, "ms", 25)
        yield Figure("    against that route", ours / floor, "times")


def _p99_ms(target, count):
    """Each update is timed from when it was due, so a stall counts against all that it delays."""

    async def post(http, due):
        await post_update(http, target)
        return (time.monotonic() - due) * 1000

    async def post_all(http):
        began, posts = time.monotonic(), []
        for number in range(PER_SECOND + count):
            due = began + number / PER_SECOND
            await asyncio.sleep(due - time.monotonic())
            posts.append(asyncio.create_task(post(http, min(due, time.monotonic()))))
        return await asyncio.gather(*posts)

    # The first second opens connections and loads scripts.
    return p99(with_client(post_all)[PER_SECOND:])


async def post_update(http, target):
    headers = {"X-Telegram-Bot-Api-Secret-Token": SECRET}
    async with http.post(f"{target.url}/telegram", json=_update(next(update_ids)), headers=headers) as reply:
        await reply.read()
        assert reply.status == 200


def _update(number):
    person = {"id": 1 + number % CHATS, "first_name": "Bench"}
    message = {"message_id": number, "date": int(time.time()), "text": MESSAGE}
    message |= {"from": person | {"is_bot": False}, "chat": person | {"type": "private"}}
    return {"update_id": number, "message": message}
