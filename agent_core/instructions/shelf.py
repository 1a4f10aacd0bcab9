"""The installed packages, in Redis."""

import secrets
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from datetime import UTC, datetime

import orjson

from agent_core.errors import NotFound, StoreUnavailable, TooLarge
from agent_core.instructions.package import MAIN_FILE, Package, tidy_name
from agent_core.store.keys import SKILLS, Key, address
from agent_core.store.scripts import Script
from agent_core.store.store import Store
from agent_core.text import Json, to_json

UPLOAD, DISCARD, INSTALL, REMOVE, READ = (
    Script(__package__, name) for name in ("upload", "discard", "install", "remove", "read")
)
MAX_PACKAGES = 1000
UPLOAD_BYTES = 2**20
UPLOAD_KEEP_SECS = 3600


@dataclass(frozen=True)
class Entry:
    """`revision` is new at each install."""

    name: str
    description: str
    listed: bool
    files: int
    size: int
    source: str
    commit: str | None
    installed_at: str
    revision: str


@dataclass(frozen=True)
class Reading:
    """One file, or None, and the package that it came from at that instant."""

    entry: Entry
    content: bytes | None
    paths: list[str]


class Shelf:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def install(
        self, packages: Sequence[Package], source: str, commit: str | None
    ) -> list[tuple[Entry, Entry | None]]:
        """All or none. Returns each new entry with the one that it replaced."""
        before = {entry.name: entry for entry in await self.entries()}
        origin = (source, commit, datetime.now(UTC).isoformat(timespec="seconds"), secrets.token_hex(8))
        entries = [
            Entry(new.name, new.description, new.listed, len(new.files), new.size, *origin)
            for new in packages
        ]
        changes = [_change(entry) for entry in entries]
        try:
            # Files go up in parts that hold Redis only briefly, and one step then makes them live.
            for package, change in zip(packages, changes, strict=True):
                for files in _in_parts(package.files):
                    await self._store.run(
                        UPLOAD, SKILLS, upload=change["upload"], files=files, keep_secs=UPLOAD_KEEP_SECS
                    )
            outcome = await self._store.run(INSTALL, SKILLS, changes=changes, most=MAX_PACKAGES)
        finally:
            with suppress(StoreUnavailable):
                await self._store.run(DISCARD, SKILLS, changes=changes)
        if outcome == "full":
            raise TooLarge(f"At most {MAX_PACKAGES:,} packages can be installed. Remove some first.")
        if outcome == "lost":
            raise StoreUnavailable("Redis lost part of the upload, so nothing was installed.", retry_after=2)
        return [(entry, before.get(entry.name)) for entry in entries]

    async def remove(self, name: str) -> str:
        """Returns the name under which it was stored."""
        name = (await self.read(name, "")).entry.name
        await self._store.run(REMOVE, SKILLS, name=name, id=address(name))
        return name

    async def entries(self) -> list[Entry]:
        records = await self._store.call(lambda client: client.hvals(SKILLS.key(Key.INSTRUCTIONS)))
        return sorted(map(_entry, records), key=lambda entry: entry.name)

    async def read(self, name: str, path: str) -> Reading:
        """The package's paths come along with its SKILL.md only."""
        name = tidy_name(name)
        record, content, paths = await self._store.run(
            READ, SKILLS, name=name, id=address(name), path=path, with_paths=path == MAIN_FILE
        )
        if record is None:
            raise NotFound(f"No instruction skill is called {name or 'that'}.")
        return Reading(_entry(record), None if content is None else b64decode(content), sorted(paths))

    async def files(self, name: str) -> tuple[Entry, dict[str, bytes]]:
        """All from one install, however many happen meanwhile."""
        while True:
            first, files = await self.read(name, MAIN_FILE), {}
            for path in first.paths:
                reading = await self.read(name, path)
                if reading.entry != first.entry or reading.content is None:
                    break
                files[path] = reading.content
            else:
                return first.entry, files


def _entry(record: str | bytes) -> Entry:
    stored = orjson.loads(record)
    return Entry(*(stored[field.name] for field in fields(Entry)))


def _change(entry: Entry) -> Json:
    return {
        "name": entry.name,
        "id": address(entry.name),
        "upload": address(entry.name, entry.revision),
        "files": entry.files,
        "record": to_json({"v": 1, **asdict(entry)}),
    }


def _in_parts(files: Mapping[str, bytes]) -> Iterator[dict[str, str]]:
    """In base64, since the client decodes every reply as text."""
    part: dict[str, str] = {}
    size = 0
    for path, content in files.items():
        if part and size + len(content) > UPLOAD_BYTES:
            yield part
            part, size = {}, 0
        part[path] = b64encode(content).decode()
        size += len(content)
    yield part
