"""Checks the lists of who has background work against the store, when a replica starts and daily."""

import asyncio
import time
from contextlib import suppress

from agent_core.automation.holders import KINDS, Holders
from agent_core.backup.kinds import pattern
from agent_core.errors import StoreUnavailable
from agent_core.lanes.settings import DAY_SECS
from agent_core.store.scanning import scan
from agent_core.store.store import Store
from agent_core.upkeep.names import owner_of_key

RETRY_SECS = 30


async def keep_holders_true(store: Store) -> None:
    """Adds those that an earlier release or a restore left out, and drops those whose work is gone."""
    while True:
        wait_secs = RETRY_SECS
        with suppress(StoreUnavailable):
            for kind in KINDS:
                began = time.monotonic()
                found = {name async for key in scan(store, pattern(kind)) if (name := owner_of_key(key))}
                await Holders(store).reconcile(kind, found, time.monotonic() - began)
            wait_secs = DAY_SECS
        await asyncio.sleep(wait_secs)
