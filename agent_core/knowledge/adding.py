"""Adds files, folders and URLs to a book. One that cannot be read does not stop the others."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from pathlib import Path

from agent_core.egress.errors import Blocked
from agent_core.errors import InvalidInput, LanewayError, StoreUnavailable, TooLarge
from agent_core.knowledge.documents import Document, Documents, format_of, read_file
from agent_core.knowledge.library import Library
from agent_core.knowledge.names import (
    chosen_name,
    file_name,
    is_inside,
    is_url,
    path_named,
    path_of,
    url_name,
)
from agent_core.knowledge.passages import passages_of, tidy
from agent_core.memory.entries import Book
from agent_core.safety.redaction import Redactor

MAX_PASSAGES = 10_000


class Status(StrEnum):
    ADDED = auto()
    UPDATED = auto()
    UNCHANGED = auto()
    REMOVED = auto()
    SKIPPED = auto()
    FAILED = auto()


@dataclass(frozen=True)
class Outcome:
    source: str
    status: Status
    passages: int = 0
    new_passages: int = 0
    reason: str | None = None


@dataclass
class Plan:
    """The files and URLs to read by their names as sources, and what is `settled` without reading."""

    documents: dict[str, Path | str] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)
    settled: list[Outcome] = field(default_factory=list)


def plan_for(targets: Sequence[str], name: str | None, redact: Redactor) -> Plan:
    plan = Plan()
    for position, target in enumerate(targets, 1):
        if not target:
            raise InvalidInput("An empty argument names no file, folder or URL.")
        if is_url(target):
            try:
                plan.documents[url_name(target, redact)] = target
            except Blocked as error:
                # It may hold a password.
                plan.settled.append(Outcome(f"Argument {position}", Status.FAILED, reason=error.message))
        elif (path := path_of(target)).is_dir():
            plan.folders.append(file_name(path))
            _walk(path, plan)
        else:
            plan.documents[file_name(path)] = path
    if name is None:
        return plan
    if plan.folders or len(targets) > 1:
        raise InvalidInput("A name is for one file or URL.")
    return replace(plan, documents={chosen_name(name): place for place in plan.documents.values()})


def _walk(top: Path, plan: Plan) -> None:
    folders = [top]
    while folders:
        folder = folders.pop()
        try:
            for path, reason in _children(folder):
                if reason:
                    plan.settled.append(Outcome(file_name(path), Status.SKIPPED, reason=reason))
                elif path.is_dir():
                    folders.append(path)
                else:
                    plan.documents[file_name(path)] = path
        except OSError as error:
            plan.settled.append(Outcome(file_name(folder), Status.FAILED, reason=f"{error.strerror}."))


def _children(folder: Path) -> Iterator[tuple[Path, str | None]]:
    """Each with the reason to skip it, if there is one."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            yield path, "It is hidden."
        elif path.is_symlink():
            # One in a cloned repository could lead to any of the operator's files.
            yield path, "It is a link."
        elif path.is_dir() or format_of(path):
            yield path, None
        else:
            yield path, "It is not named as Markdown, text, HTML or PDF."


def _is_gone(name: str) -> bool:
    try:
        path_named(name).lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


async def store_document(
    library: Library, book: Book, name: str, document: Document, redact: Redactor
) -> Outcome:
    passages = await asyncio.to_thread(_split, document, redact)
    done = await library.replace(book, name, passages)
    status = Status.UNCHANGED if not done.changed else Status.UPDATED if done.was_there else Status.ADDED
    return Outcome(name, status, len(passages), done.new)


def _split(document: Document, redact: Redactor) -> list[str]:
    # Scrubbed first, since a cut could leave half a secret.
    passages = passages_of(redact(tidy(document.text)), is_markdown=document.is_markdown)
    if not passages:
        raise InvalidInput("This holds no text.")
    if len(passages) > MAX_PASSAGES:
        raise TooLarge(f"This makes more than the limit of {MAX_PASSAGES:,} passages. Split it.")
    return passages


class Adder:
    def __init__(self, library: Library, documents: Documents, redact: Redactor) -> None:
        self._library = library
        self._documents = documents
        self._redact = redact

    async def add(self, book: Book, plan: Plan, on_progress: Callable[[int], object]) -> list[Outcome]:
        outcomes = plan.settled.copy()
        for name, place in plan.documents.items():
            try:
                outcomes.append(await self._add_one(book, name, place))
            except StoreUnavailable:
                raise
            except LanewayError as error:
                outcomes.append(Outcome(name, Status.FAILED, reason=error.message))
            on_progress(1)
        # Last, so that a file that was moved is never missing.
        outcomes += [outcome async for outcome in self._remove_gone(book, plan)]
        if all(outcome.status is Status.SKIPPED for outcome in outcomes):
            nothing = "This folder has no Markdown, text, HTML or PDF file."
            outcomes += (Outcome(folder, Status.FAILED, reason=nothing) for folder in plan.folders)
        return outcomes

    async def _add_one(self, book: Book, name: str, place: Path | str) -> Outcome:
        if isinstance(place, Path):
            data = await asyncio.to_thread(read_file, place)
            document = await self._documents.of_file(data, format_of(place))
        else:
            document = await self._documents.of_url(place)
        return await store_document(self._library, book, name, document, self._redact)

    async def _remove_gone(self, book: Book, plan: Plan) -> AsyncIterator[Outcome]:
        for source in await self._library.sources(book) if plan.folders else ():
            is_in_folder = any(is_inside(source.name, folder) for folder in plan.folders)
            if is_in_folder and source.name not in plan.documents and _is_gone(source.name):
                await self._library.remove(book, source.name)
                yield Outcome(source.name, Status.REMOVED, source.entries)
