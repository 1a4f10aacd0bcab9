"""Takes a backup of a store that may be in use. Whatever is referred to is read after what refers to it."""

import sqlite3
from contextlib import closing
from typing import IO

from agent_core.backup.copier import Copier
from agent_core.backup.errors import BackupFailed, ServerFailed
from agent_core.backup.file import Summary, Writer
from agent_core.backup.kinds import (
    DERIVED,
    EMBEDDINGS,
    INDEXES,
    OF_PROCESSES,
    WITH_LANES,
    WITH_NOTES,
    kind_of,
    pattern,
)
from agent_core.backup.lanes import copy_lanes
from agent_core.backup.ledger import Ledger
from agent_core.backup.notes import copy_notes
from agent_core.backup.servers import Servers, open_servers
from agent_core.backup.stored_schema import read_schema
from agent_core.store.keys import Key
from agent_core.store.store import Store

APART = {Key.SCHEMA, Key.REFLECTED, Key.ROLES}
NOT_PLAIN = {*OF_PROCESSES, *INDEXES, *DERIVED, *WITH_LANES, *WITH_NOTES, *EMBEDDINGS, *APART}


async def take_backup(store: Store, file: IO[bytes]) -> Summary:
    try:
        return await _take(store, file)
    except ServerFailed as error:
        raise BackupFailed(f"{error.message} No backup was made; run it again.") from error
    except sqlite3.OperationalError as error:
        raise BackupFailed(f"A backup needs room for a file in TMPDIR: {error}.") from error


async def _take(store: Store, file: IO[bytes]) -> Summary:
    async with open_servers(store) as servers:
        if not await servers.hold_data():
            # More likely a scheduled job with the wrong environment than a wish for an empty backup.
            raise BackupFailed("This store holds no data. Check LANEWAY_HOME and redis.url.")
        began_at = min([await server.now_ms() for server in servers.by_name.values()])
        schema = await read_schema(store)
        with (
            closing(Writer(file, schema, began_at)) as writer,
            closing(Ledger()) as ledger,
        ):
            await _copy_all(servers, Copier(writer, ledger), began_at)
            await servers.check_unmoved()
            if await read_schema(store) != schema:
                raise BackupFailed("The secret key was replaced meanwhile. No backup was made; run it again.")
            return writer.end()


async def _copy_all(servers: Servers, copier: Copier, began_at: int) -> None:
    # First, so that no turn counts as read by reflection that the sessions or the notes lack.
    await _copy_kind(servers, copier, Key.REFLECTED)
    await copy_lanes(servers, copier, began_at)
    await copy_notes(servers, copier)
    async for server, keys in servers.scan(pattern()):
        await copier.copy(server, [key for key in keys if kind_of(key) not in NOT_PLAIN])
    # Last, so that every token and link has its principal.
    await _copy_kind(servers, copier, Key.ROLES)


async def _copy_kind(servers: Servers, copier: Copier, kind: Key) -> None:
    async for server, keys in servers.scan(pattern(kind)):
        await copier.copy(server, keys)
