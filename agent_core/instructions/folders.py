"""Finds packages in a folder and reads their files, within limits and never through a link that leaves."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from agent_core.errors import InvalidInput, TooLarge
from agent_core.instructions.package import MAIN_FILE, as_text

MIB = 2**20
MAX_FILE_BYTES = 4 * MIB
MAX_PACKAGE_BYTES = 16 * MIB
MAX_FILES = 1000
MAX_PATH_CHARS = 255
MAX_ENTRIES = 100_000
CLUTTER = {".git", ".hg", ".svn", ".venv", "node_modules", "__pycache__", "__MACOSX", ".DS_Store"}
_ENV_FILE = re.compile(r"\.env(?!.*\.(example|sample|template)$)(\..*)?")


def find_main_files(root: Path, notes: list[str]) -> Iterator[Path]:
    """Each package's SKILL.md. What lies below a package is part of it."""
    folders, room = [root], MAX_ENTRIES
    while folders:
        entries = _entries(folders.pop(), room)
        room -= len(entries)
        if main := [entry for entry in entries if entry.name.lower() == MAIN_FILE.lower()]:
            yield Path(main[0])
            continue
        for entry in reversed(entries):
            if entry.is_dir(follow_symlinks=False):
                folders.append(Path(entry))
            elif entry.is_symlink() and not real_path(Path(entry)).is_relative_to(root):
                notes.append(f"{Path(entry).relative_to(root)} is a link to elsewhere, and was not followed.")


def read_file(file: Path, package: Path) -> bytes:
    shown = file.relative_to(package)
    if not _is_file_within(file, package):
        raise InvalidInput(f"{shown} is not a file inside the package.")
    with file.open("rb") as stream:
        content = stream.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise TooLarge(f"{shown} is larger than the limit of {MAX_FILE_BYTES // MIB} MiB.")
    # A script that was saved with CRLF or a BOM would not start.
    text = as_text(content) if content.startswith((b"#!", b"\xef\xbb\xbf#!")) else None
    return text.encode() if text else content


def read_files(main: Path, notes: list[str]) -> dict[str, bytes]:
    package = main.parent
    files: dict[str, bytes] = {}
    size = 0
    for file in _walk(package):
        path = MAIN_FILE if file == main else file.relative_to(package).as_posix()
        if _ENV_FILE.fullmatch(file.name):
            notes.append(f"{path} was left out, since it may hold secrets.")
        elif not _is_file_within(file, package):
            notes.append(f"{path} was left out, since it is not a file inside the package.")
        elif len(path) > MAX_PATH_CHARS or not path.isprintable():
            raise InvalidInput(f"A path must be up to {MAX_PATH_CHARS} printable characters: {path!r}.")
        else:
            files[path] = read_file(file, package)
            size += len(files[path])
        if len(files) > MAX_FILES or size > MAX_PACKAGE_BYTES:
            raise TooLarge(f"It passes the limit of {MAX_FILES:,} files or {MAX_PACKAGE_BYTES // MIB} MiB.")
    return files


def _walk(package: Path) -> Iterator[Path]:
    folders, room = [package], MAX_ENTRIES
    while folders:
        entries = _entries(folders.pop(), room)
        room -= len(entries)
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                folders.append(Path(entry))
            else:
                yield Path(entry)


def _entries(folder: Path, room: int) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as scan:
        entries = list(islice((entry for entry in scan if entry.name not in CLUTTER), room + 1))
    if len(entries) > room:
        raise TooLarge(
            f"There are over {MAX_ENTRIES:,} files and folders to look through. Name a smaller part."
        )
    return sorted(entries, key=lambda entry: entry.name)


def _is_file_within(file: Path, package: Path) -> bool:
    """Nor may a link reach what is left out, such as .git/config."""
    target = real_path(file)
    return (
        target.is_relative_to(package)
        and CLUTTER.isdisjoint(target.relative_to(package).parts)
        and not _ENV_FILE.fullmatch(target.name)
        and target.is_file()
    )


def real_path(path: Path) -> Path:
    """Unlike `resolve`, it does not raise for a loop of links."""
    return Path(os.path.realpath(path))
