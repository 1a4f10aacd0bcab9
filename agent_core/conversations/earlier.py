"""Lists the conversations of a store that an earlier release wrote, which kept no list of everyone's."""

from contextlib import suppress

from agent_core.errors import StoreFull
from agent_core.identity.principals import Principal, Role
from agent_core.lanes.chores import Chore
from agent_core.lanes.jobs import NewJob
from agent_core.lanes.lease import Lease
from agent_core.lanes.settings import DAY_SECS
from agent_core.memory.entries import SHARED
from agent_core.services import Services
from agent_core.store.keys import SKILLS, Key
from agent_core.store.scripts import Script

KIND = "listing"
LIST_EARLIER = Script(__package__, "list_earlier")
LISTED = SKILLS.key(Key.LISTED)
# It is done again now and then, for what the older replicas of a slow upgrade wrote.
AGAIN_SECS = 30 * DAY_SECS


class Earlier(Chore):
    def __init__(self, services: Services) -> None:
        self._services = services

    async def are_missing(self) -> bool:
        """If so, a worker is asked to list them, since that scans the store."""
        if await self._services.store.call(lambda client: client.exists(LISTED)):
            return False
        job = NewJob(KIND, KIND, Principal(SHARED, Role.MEMBER), {}, unless_waiting=True)
        # A full Redis can still be read, and that is when an operator looks.
        with suppress(StoreFull):
            await self._services.lanes.accept(job)
        return True

    async def work(self, lease: Lease) -> None:
        store, shards = self._services.store, self._services.shards
        if await store.call(lambda client: client.exists(LISTED)):
            return
        async for session in self._services.sessions.all_of(None):
            slot = shards.of_lane(session.lane)
            await shards.run(LIST_EARLIER, slot, lane=session.lane, log=session.log, at=session.updated_ms)
        await store.call(lambda client: client.set(LISTED, 1, ex=AGAIN_SECS))
