"""Opens the store, and builds the services that a replica and a command both use."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from redis.asyncio.sentinel import MasterNotFoundError

from agent_core.automation.zones import Zones
from agent_core.chats.people import People
from agent_core.chats.strangers import Strangers
from agent_core.config.secret_key import SecretKey, ensure_secret_key
from agent_core.errors import SetupError, StoreUnavailable
from agent_core.identity.oauth_grants import OAuthGrants
from agent_core.identity.pairing import Pairing
from agent_core.identity.quota import Quotas
from agent_core.identity.tokens import Tokens
from agent_core.lanes.dead_letters import DeadLetters
from agent_core.lanes.lanes import Lanes
from agent_core.lanes.posts import Posts
from agent_core.lanes.settings import DAY_SECS
from agent_core.lanes.shards import Shards
from agent_core.memory.embedding.choice import choose_embedder
from agent_core.memory.embedding.embeddings import Embeddings
from agent_core.memory.memory import Memory
from agent_core.memory.settings import NONE
from agent_core.models.ledger import Ledger
from agent_core.persona.documents import Documents
from agent_core.persona.plain_files import PlainFiles
from agent_core.safety.redaction import Redactor
from agent_core.sessions.directory import Directory
from agent_core.sessions.reading import Reader
from agent_core.sessions.sessions import Sessions
from agent_core.settings import CoreSettings
from agent_core.store.embedded import EmbeddedRedis
from agent_core.store.nodes import Nodes
from agent_core.store.schema import open_schema
from agent_core.store.store import Store
from agent_core.telemetry.logs import configure_logs
from agent_core.vault.vault import Vault


@dataclass(frozen=True)
class Services:
    store: Store
    embedded: EmbeddedRedis | None
    redact: Redactor
    secret_key: SecretKey
    tokens: Tokens
    pairing: Pairing
    oauth_grants: OAuthGrants
    quotas: Quotas
    ledger: Ledger
    shards: Shards
    lanes: Lanes
    dead_letters: DeadLetters
    posts: Posts
    people: People
    strangers: Strangers
    nodes: Nodes
    vault: Vault
    memory: Memory
    sessions: Sessions
    plain_files: PlainFiles
    zones: Zones


@asynccontextmanager
async def open_services(
    settings: CoreSettings, home: Path, secrets: Iterable[str] = (), *, to_restore: bool = False
) -> AsyncIterator[Services]:
    """`secrets` are redacted along with those in the settings."""
    secret_key = ensure_secret_key(home)
    provider = settings.choose_provider()
    redact = Redactor(
        [secret_key.value, *secrets, *settings.secrets(), *(provider.settings.secrets() if provider else ())]
    )
    configure_logs(settings.log, redact)

    async with AsyncExitStack() as stack:
        embedded = None
        if settings.redis.url:
            url = settings.redis.url.get_secret_value()
        else:
            embedded = EmbeddedRedis(home)
            stack.push_async_callback(asyncio.to_thread, embedded.leave)
            await asyncio.to_thread(embedded.join)
            url = embedded.url
        store = Store(url, settings.redis.wait_for_replicas)
        stack.push_async_callback(store.close)
        try:
            shards = Shards(
                store, await open_schema(store, secret_key, home, to_restore=to_restore), settings.lanes
            )
        except StoreUnavailable as error:
            cause = redact(str(error.__cause__)) or "it did not answer in time"
            if isinstance(error.__cause__, MasterNotFoundError):
                cause = "no sentinel named its master. Check the addresses, the name and sentinel_password."
            raise SetupError(f"Cannot use the Redis that redis.url names: {cause}") from None
        # An unfinished rotation may have brought another key.
        redact.add([secret_key.value])
        lanes = Lanes(shards, settings.lanes)
        people, strangers = People(store, secret_key), Strangers(store, lanes)
        vault = Vault(store, secret_key, home, redact)
        embeddings = None
        if settings.memory.embedder != NONE:
            providers = {name: each.for_each_key()[0] for name, each in settings.all_providers().items()}
            choose = partial(choose_embedder, settings.memory, home, providers, vault.values)
            embeddings = await stack.enter_async_context(aclosing(Embeddings(choose, redact)))
        transcripts = Reader(shards, Directory(shards, settings.sessions.retention_days * DAY_SECS))
        memory = Memory(store, lanes, transcripts, embeddings, settings.memory, settings.sessions, redact)
        sessions = Sessions(shards, transcripts, memory.messages, settings.sessions, redact)
        window_tokens = provider.settings.window_tokens if provider else None
        yield Services(
            store=store,
            embedded=embedded,
            redact=redact,
            secret_key=secret_key,
            tokens=Tokens(store),
            pairing=Pairing(store, secret_key),
            oauth_grants=OAuthGrants(store),
            quotas=Quotas(store),
            ledger=await stack.enter_async_context(aclosing(Ledger(store))),
            shards=shards,
            lanes=lanes,
            dead_letters=DeadLetters(shards),
            posts=Posts(shards, settings.lanes),
            people=people,
            strangers=strangers,
            nodes=Nodes(store),
            vault=vault,
            memory=memory,
            sessions=sessions,
            plain_files=PlainFiles(
                Documents(store), memory, settings.memory.max_notes, vault, redact, window_tokens
            ),
            zones=Zones(store, settings.automation.timezone),
        )
