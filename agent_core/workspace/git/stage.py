"""The work tree that git sees: hard links to the workspace's regular files, in a folder of Laneway's own.

git follows paths as any program does, and obeys a `.git` that it finds in a subfolder. Here there is no
symlink, FIFO or `.git`, and no sandboxed program can add one while git runs.
"""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from agent_core.workspace.desk import Desk, about
from agent_core.workspace.tree import Parts, Place, Tree, walk

Inodes = dict[Parts, int]


@contextmanager
def staged(desk: Desk) -> Iterator[tuple[Path, Inodes]]:
    stage = desk.private / "stage"
    shutil.rmtree(stage, ignore_errors=True)
    stage.mkdir()
    try:
        for parts, place, _ in _files(desk.tree):
            desk.mind_time()
            with about("/".join(parts)), suppress(FileNotFoundError):  # it has gone meanwhile
                _link(place, stage.joinpath(*parts))
        yield stage, _inodes(stage)
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def carry_back(desk: Desk, stage: Path, before: Inodes) -> None:
    """git replaces a file and never writes into it, so what it changed has another inode."""
    after = _inodes(stage)
    for parts in before.keys() - after.keys():
        with about("/".join(parts)):
            _remove(desk.tree, parts)
    for parts, inode in after.items():
        if inode != before.get(parts):
            path = "/".join(parts)
            with about(path), desk.tree.locate(path, make_folders=True) as place:
                os.replace(stage / path, place.name, dst_dir_fd=place.folder)


def _files(tree: Tree) -> Iterator[tuple[Parts, Place, os.stat_result]]:
    def is_content(parts: Parts) -> bool:
        return parts[-1].lower() != ".git"

    with tree.locate(".") as top:
        for parts, place, status in walk(top, is_content):
            if stat.S_ISREG(status.st_mode) and is_content(parts):
                yield parts, place, status


def _inodes(stage: Path) -> Inodes:
    return {parts: status.st_ino for parts, _, status in _files(Tree(str(stage), "/"))}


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
