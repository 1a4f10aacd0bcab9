"""Hands over what is held of a person, as a zip file that is written as it is read."""

import asyncio
import base64
import binascii
import os
import shutil
import stat
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import IO
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import orjson

from agent_core.backup.destination import whole_file
from agent_core.backup.kinds import id_of, kind_of
from agent_core.errors import InvalidInput
from agent_core.knowledge.library import Library
from agent_core.memory.entries import Book, Corpus
from agent_core.models.accounts import principal_in
from agent_core.models.report import shown
from agent_core.persona.documents import Documents
from agent_core.services import Services
from agent_core.sessions.exports import heading, line_of, lines_of
from agent_core.sessions.removal import media_in
from agent_core.sessions.transcript import Entry, TurnRecord, said
from agent_core.skills.audit import Audit
from agent_core.store.keys import Key, memory_slot
from agent_core.text import iso_time
from agent_core.upkeep.background import Background
from agent_core.upkeep.folders import files_in
from agent_core.upkeep.holdings import Holdings
from agent_core.upkeep.turns import Turns
from agent_core.workspace.workspaces import folders_of

JPEG_IN_BASE64 = "/9j/"


async def export(services: Services, audit: Audit, volume: Path, name: str, path: Path) -> Holdings:
    if os.path.lexists(path):  # noqa: ASYNC240 - a command's loop serves nobody else
        raise InvalidInput(f"{path} exists. Choose another name.")
    found = await Holdings.of(services, name, volume)
    with whole_file(path, replace=False) as file, ZipFile(file, "w") as zipped:
        await Archive(services, audit, zipped).write(found, volume)
    return found


class Archive:
    def __init__(self, services: Services, audit: Audit, zipped: ZipFile) -> None:
        self._services = services
        self._audit = audit
        self._zipped = zipped

    async def write(self, found: Holdings, volume: Path) -> None:
        access, names = found.access, [found.person.name, *found.person.linked]
        profile = {
            "principal": found.person.name,
            "role": access.role,
            "chats": access.chats,
            "tokens": access.tokens,
            "sessions": [session.shown() for session in found.sessions],
        }
        with self._open("profile.json") as file:
            file.write(orjson.dumps(profile, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
        media = {key for key in found.keys if kind_of(key) == Key.MEDIA}
        for number, turns in enumerate(found.turns, 1):
            session = turns.log.session
            place = f"{_folder(session.owner)}/{session.id}" if session else f"undated/{number}"
            await self._add(f"other-turns/{place}.jsonl", self._turns(turns, media))
        for session in found.sessions:
            path = f"{_under(found, session.owner)}sessions/{session.id}.jsonl"
            await self._add(path, self._services.sessions.export(session))
        for key in {id_of(key): key for key in media}.values():
            await self._add_media(key)
        for name in names:
            under = _under(found, name)
            await self._add(f"{under}notes.md", self._notes(name))
            for document, text in (await Documents(self._services.store).private(name)).items():
                with self._open(under + document) as file:
                    file.write(text.encode())
            await self._add(f"{under}usage.jsonl", self._usage(found, name))
            await self._add(f"{under}knowledge.md", self._knowledge(name))
            await self._add(f"{under}audit.jsonl", (line_of(each) async for each in self._audit.all_of(name)))
            for path, records in Background(self._services, found).files(name).items():
                await self._add(under + path, (line_of(each) async for each in records))
            if (folder := folders_of(name, volume)[0]) in found.folders:
                await asyncio.to_thread(self._add_files, f"{under}workspace", folder)

    async def _turns(self, turns: Turns, media: set[str]) -> AsyncIterator[bytes]:
        """It adds the keys of their photos and documents to `media`."""
        yield heading("", chosen=False)
        async for page in turns.pages(self._services.store):
            media.update(
                memory_slot(ref["owner"]).key(Key.MEDIA, ref["id"]) for ref in media_in(page.values())
            )
            yield lines_of(map(_spoken, page.values()))

    async def _notes(self, name: str) -> AsyncIterator[bytes]:
        for note in await self._services.memory.notes.all(name):
            yield f"## {iso_time(note['at'])}\n\n{note['text']}\n\n".encode()

    async def _usage(self, found: Holdings, name: str) -> AsyncIterator[bytes]:
        for account in sorted(id_of(key) for key in found.keys if kind_of(key) == Key.SPENT):
            if principal_in(account) == name:
                rows = await self._services.ledger.rows(account)
                yield line_of({"period": account.split(":")[1], **shown(rows)})

    async def _knowledge(self, name: str) -> AsyncIterator[bytes]:
        library, book = Library(self._services.memory.index), Book(name, Corpus.KNOWLEDGE)
        for source in await library.sources(book):
            yield "\n\n".join([f"# {source.name}", *await library.passages(book, source), ""]).encode()

    async def _add_media(self, key: str) -> None:
        if (stored := await self._services.store.call(lambda client: client.get(key))) is None:
            return
        data, suffix = str(stored).encode(), "txt"
        if str(stored).startswith(JPEG_IN_BASE64):
            with suppress(binascii.Error):
                data, suffix = base64.b64decode(data, validate=True), "jpg"
        with self._open(f"media/{id_of(key)}.{suffix}") as file:
            file.write(data)

    def _add_files(self, under: str, folder: Path) -> None:
        for parts, source in files_in(folder):
            # A zip's names are UTF-8, and some programs take a backslash in one for a slash.
            path = os.fsencode("/".join(parts)).decode(errors="backslashreplace").replace("\\", "%5C")
            with self._open(f"{under}/{path}") as file:
                shutil.copyfileobj(source, file)

    async def _add(self, path: str, parts: AsyncIterator[bytes]) -> None:
        """With no parts there is no file."""
        if (first := await anext(parts, None)) is None:
            return
        with self._open(path) as file:
            file.write(first)
            async for part in parts:
                file.write(part)

    def _open(self, path: str) -> IO[bytes]:
        member = ZipInfo(path, time.localtime()[:6])
        member.compress_type, member.external_attr = ZIP_DEFLATED, (stat.S_IFREG | 0o600) << 16
        return self._zipped.open(member, "w", force_zip64=True)


def _under(found: Holdings, name: str) -> str:
    return "" if name == found.person.name else f"linked/{_folder(name)}/"


def _folder(name: str) -> str:
    return quote(name, safe=":").replace(":", "+")


def _spoken(record: TurnRecord) -> TurnRecord:
    """The messages and the answer. A summary or a skill's result can hold what others said."""
    entries: list[Entry] = [entry for entry in record["entries"] if entry["role"] == "user"]
    if entries and (last := record["entries"][-1])["role"] == "assistant" and last["text"]:
        entries.append(said(last["text"]))
    spoken = record | {"entries": entries}
    spoken.pop("summary", None)
    spoken.pop("view", None)
    spoken.pop("approvals", None)
    return spoken
