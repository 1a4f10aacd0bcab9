"""The work tree that git sees: hard links to the workspace's regular files, in a folder of Laneway's own.

git follows paths as any program does, and obeys a `.git` that it finds in a subfolder. Here there is no
symlink, FIFO or `.git`, and no sandboxed program can add one while git runs.
"""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from agent_core.workspace.desk import BLOCK, STAGE, Desk, about
from agent_core.workspace.tree import Parts, Place, Tree, walk

Listing = dict[Parts, os.stat_result]


@dataclass(frozen=True)
class Changes:
    removed: list[Parts]
    written: list[Parts]
    growth: int


@contextmanager
def staged(desk: Desk) -> Iterator[Path]:
    stage = desk.private / STAGE
    shutil.rmtree(stage, ignore_errors=True)
    stage.mkdir()
    try:
        for parts, place, _ in _files(desk.tree):
            desk.mind_time()
            with about("/".join(parts)), suppress(FileNotFoundError):  # it has gone meanwhile
                _link(place, stage.joinpath(*parts))
        yield stage
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def listing(stage: Path) -> Listing:
    return {parts: status for parts, _, status in _files(Tree(str(stage), "/"))}


def changes_between(before: Listing, after: Listing) -> Changes:
    """git replaces a file and never writes into it, so what it changed has another inode."""
    written = [
        parts for parts, new in after.items() if parts not in before or new.st_ino != before[parts].st_ino
    ]
    return Changes(list(before.keys() - after.keys()), written, _size(after) - _size(before))


def require_no_link_above(desk: Desk, changes: Changes) -> None:
    """Beforehand, so that a refusal leaves every file as it was."""
    for path in map("/".join, changes.written):
        with about(path), suppress(FileNotFoundError, NotADirectoryError), _as_git_sees(desk).locate(path):
            pass


def carry_back(desk: Desk, stage: Path, changes: Changes) -> None:
    tree = _as_git_sees(desk)
    for parts in changes.removed:
        with about("/".join(parts)):
            _remove(tree, parts)
    for path in map("/".join, changes.written):
        with about(path), tree.locate(path, make_folders=True) as place:
            os.replace(stage / path, place.name, dst_dir_fd=place.folder)


def _as_git_sees(desk: Desk) -> Tree:
    """git saw no link, so it meant the path itself, and not where a link there leads."""
    return replace(desk.tree, follows_links=False)


def _size(files: Listing) -> int:
    folders = {parts[:depth] for parts in files for depth in range(1, len(parts))}
    return len(folders) * BLOCK + sum(max(status.st_size, BLOCK) for status in files.values())


def _files(tree: Tree) -> Iterator[tuple[Parts, Place, os.stat_result]]:
    def is_content(parts: Parts) -> bool:
        return parts[-1].lower() != ".git"

    with tree.locate(".") as top:
        for parts, place, status in walk(top, is_content):
            if stat.S_ISREG(status.st_mode) and is_content(parts):
                yield parts, place, status


def _link(place: Place, link: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    os.link(place.name, link, src_dir_fd=place.folder, follow_symlinks=False)
    if not stat.S_ISREG(link.lstat().st_mode):  # it was swapped since it was listed
        link.unlink()


def _remove(tree: Tree, parts: Parts) -> None:
    with suppress(FileNotFoundError), tree.locate("/".join(parts)) as place:
        place.remove()
    # As git does, with the folders that this leaves empty.
    with suppress(OSError):
        for depth in range(len(parts) - 1, 0, -1):
            with tree.locate("/".join(parts[:depth])) as place:
                os.rmdir(place.name, dir_fd=place.folder)
