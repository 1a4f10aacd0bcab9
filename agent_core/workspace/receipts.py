"""What a call did, for when it is run again after a crash."""

import orjson

from agent_core.skills.protocol import SkillContext
from agent_core.store.keys import Key, address, memory_slot
from agent_core.store.store import Store
from agent_core.text import to_json

KEEP_SECS = 7 * 86_400


class Receipt:
    def __init__(self, store: Store, context: SkillContext) -> None:
        self._store = store
        self._key = memory_slot(context.principal).key(Key.RECEIPT, address(context.call_id))

    async def read(self) -> str | None:
        record = await self._store.call(lambda client: client.get(self._key))
        return str(orjson.loads(record)["result"]) if record else None

    async def write(self, result: str) -> None:
        record = to_json({"v": 1, "result": result})
        await self._store.call(lambda client: client.set(self._key, record, ex=KEEP_SECS))
