import asyncio
import time
from dataclasses import replace

from agent_core.identity.principals import Principal, Role
from agent_core.lanes.claims import Claims
from agent_core.lanes.jobs import NewJob, Status
from agent_core.lanes.lanes import Lanes
from agent_core.lanes.room import Places
from agent_core.lanes.settings import LaneSettings
from agent_core.lanes.shards import Shards
from agent_core.store.store import Store


def test_a_job_for_later_is_claimed_no_sooner_and_counts_in_no_backlog(redis):
    async def offer():
        store = Store(redis.url)
        shards = Shards(store, 1, LaneSettings())
        lanes, claims = Lanes(shards, LaneSettings()), Claims(shards)
        at_ms = round(time.time() * 1000) + 100
        soon = NewJob("soon", "chore", Principal("ada", Role.MEMBER), {}, not_before_ms=at_ms)
        receipt, claim = await lanes.accept(replace(soon, lane="late", not_before_ms=at_ms + 10**7), "fence")
        assert (receipt.status, claim, (await lanes.backlog.count()).waiting) == (Status.WAITING, None, 0)
        await lanes.accept(soon)
        async with asyncio.timeout(10):
            for fence in map(str, range(10**6)):
                haul = await claims.claim(
                    shards.slots[0], fence, Places(2, 2, {}), ["default"], suspect=False
                )
                if haul.claims:
                    break
                await asyncio.sleep(haul.next_due_secs)
        await store.close()
        return [(claim.job.lane, claim.at_ms >= at_ms) for claim in haul.claims]

    assert asyncio.run(offer()) == [("soon", True)]
