"""The store's schema record, which a backup carries in its header and a restore writes last."""

import orjson

from agent_core.store.keys import IDENTITY, Key
from agent_core.store.store import Store
from agent_core.text import Json, to_json

SCHEMA = IDENTITY.key(Key.SCHEMA)


async def read_schema(store: Store) -> Json:
    stored: object = await store.call(lambda client: client.get(SCHEMA))
    schema: Json = orjson.loads(str(stored or "{}"))
    return schema


async def write_schema(store: Store, schema: Json) -> None:
    await store.call(lambda client: client.set(SCHEMA, to_json(schema)))
