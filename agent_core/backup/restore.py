"""Fills an unused store from a backup. Until the last write, its schema keeps everything else out."""

import secrets
from collections.abc import Iterator

from agent_core.backup.errors import RestoreFailed, RestoreRefused, ServerFailed
from agent_core.backup.file import Backup, Record
from agent_core.backup.kinds import UNDER_THE_KEY, id_of, kind_of, pattern, slot_of
from agent_core.backup.loader import batches, load
from agent_core.backup.servers import Servers, open_servers
from agent_core.backup.stored_schema import SCHEMA, read_schema, write_schema
from agent_core.config.secret_key import VARIABLE, SecretKey
from agent_core.errors import StoreUnavailable
from agent_core.store.keys import Key
from agent_core.store.nodes import SILENCE_MS, Nodes
from agent_core.store.schema import RESTORING
from agent_core.store.scripts import Script
from agent_core.store.store import Store

REOPEN_LANE = Script(__package__, "reopen_lane", "agent_core.lanes:queue")
REPLICATION_MS = 25_000


def check_secret_key(backup: Backup, secret_key: SecretKey | None) -> None:
    if secret_key is None or secret_key.fingerprint != backup.summary.schema["fingerprint"]:
        raise RestoreRefused(
            f"This backup was taken with a different secret key. Set {VARIABLE} to that key, or copy its "
            "secret.key into this home. If it is lost, add --new-secret-key: stored secrets and "
            "open pairing and link codes are then left out."
        )


async def restore_backup(store: Store, backup: Backup, secret_key: SecretKey) -> list[str]:
    """Returns the names of the secrets that were left out."""
    await _check_no_replicas(store)
    async with open_servers(store) as servers:
        if RESTORING not in await read_schema(store) and await servers.hold_data():
            raise RestoreRefused(
                "This store holds data, and a restore neither merges nor overwrites. "
                "Use a new home, or an empty Redis database."
            )
        try:
            return await _Restore(store, servers, backup, secret_key).run()
        except (ServerFailed, StoreUnavailable) as error:
            raise RestoreFailed(
                f"{error.message} The restore has not finished. Mend that, and run it again."
            ) from error


async def _check_no_replicas(store: Store) -> None:
    if living := await Nodes(store).living():
        raise RestoreRefused(
            f"Replicas are running on this store: {', '.join(str(node['replica']) for node in living)}. "
            f"Stop them, and restore again. One that was killed counts for {SILENCE_MS // 1000} seconds."
        )


class _Restore:
    def __init__(self, store: Store, servers: Servers, backup: Backup, secret_key: SecretKey) -> None:
        self._store = store
        self._servers = servers
        self._backup = backup
        self._schema = backup.summary.schema | {"fingerprint": secret_key.fingerprint}
        self._left_out = set() if self._schema == backup.summary.schema else UNDER_THE_KEY
        self._secrets_left_out: set[str] = set()
        self._mark = secrets.token_hex(8)

    async def run(self) -> list[str]:
        await write_schema(self._store, self._schema | {RESTORING: self._mark})
        await self._clear()
        for batch in batches(self._records()):
            await self._check_alone()
            await load(self._store.client, self._servers, batch)
        await self._reopen_lanes()
        await self._wait_for_redis_replicas()
        await self._servers.check_unmoved()
        await self._check_alone()
        await write_schema(self._store, self._schema)
        return sorted(self._secrets_left_out)

    def _records(self) -> Iterator[Record]:
        for record in self._backup.records():
            if (kind := kind_of(record["key"])) not in self._left_out:
                yield record
            elif kind == Key.SECRETS:
                self._secrets_left_out.update(record["values"][::2])

    async def _check_alone(self) -> None:
        """A replica may have been starting when the mark was set, or a second restore may have begun."""
        await _check_no_replicas(self._store)
        if (await read_schema(self._store)).get(RESTORING) != self._mark:
            raise RestoreFailed("Another restore has taken this store over.")

    async def _clear(self) -> None:
        async for server, keys in self._servers.scan(pattern()):
            await server.ask(*(("UNLINK", key) for key in keys if key != SCHEMA))

    async def _reopen_lanes(self) -> None:
        async for server, queues in self._servers.scan(pattern(Key.QUEUE)):
            await server.run(REOPEN_LANE, [(slot_of(queue), {"lane": id_of(queue)}) for queue in queues])

    async def _wait_for_redis_replicas(self) -> None:
        if wanted := self._store.wait_for_replicas:
            for server in self._servers.by_name.values():
                [holders] = await server.ask(("WAIT", wanted, REPLICATION_MS))
                if holders < wanted:
                    raise ServerFailed(f"Only {holders} of {wanted} Redis replicas have confirmed the data.")
