"""One principal's workspace, as a call has it: in a thread, alone, and for a limited time."""

import asyncio
import fcntl
import secrets
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from agent_core.cuts import clip
from agent_core.sandbox.settings import INSIDE, MB
from agent_core.skills.protocol import SkillError
from agent_core.workspace.settings import WorkspaceSettings
from agent_core.workspace.tree import Tree, Unfit, walk

T = TypeVar("T")
# What an entry counts for at least, so that the cap on bytes also bounds their number.
BLOCK = 4096
# In the private folder: the hard links that git works on.
STAGE = "stage"


@dataclass(frozen=True)
class Desk:
    """`private` is Laneway's own folder for this principal. No skill's path and no sandbox reaches it."""

    folder: Path
    private: Path
    settings: WorkspaceSettings
    loop: asyncio.AbstractEventLoop
    deadline: float
    abandoned: threading.Event

    @property
    def tree(self) -> Tree:
        return Tree(str(self.folder), INSIDE)

    @property
    def max_file_bytes(self) -> int:
        return self.settings.max_file_mb * MB

    def wait(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self.loop).result()

    def mind_time(self) -> None:
        """Called while waiting, and last of all before a change: a thread cannot be cancelled."""
        if self.abandoned.is_set():
            raise SkillError("The call was stopped.")
        if time.monotonic() > self.deadline:
            raise SkillError("The workspace is too busy, or has too many files, to do this in time.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Against the principal's calls on other replicas."""
        for folder in (self.folder, self.private.parent, self.private):
            folder.mkdir(0o700, exist_ok=True)
        # A program may have changed it.
        self.folder.chmod(0o700)
        with (self.private / "lock").open("a") as lock:
            while True:
                self.mind_time()
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                except BlockingIOError:
                    time.sleep(0.02)
            yield

    def require_size(self, size: int) -> None:
        if size > self.max_file_bytes:
            raise Unfit(f"It would be larger than the limit of {self.max_file_bytes} bytes")

    def require_room(self, growth: int) -> None:
        if growth > 0:
            self.require_fit(growth)

    def require_fit(self, growth: int) -> None:
        room = self.settings.max_total_mb * MB - growth
        with self.tree.locate(".") as files, Tree(str(self.private), INSIDE).locate(".") as private:
            for _, _, status in chain(walk(files), walk(private, lambda parts: parts != (STAGE,))):
                self.mind_time()
                if (room := room - max(status.st_size, BLOCK)) < 0:
                    break
        if room < 0:
            raise Unfit(f"The limit of {self.settings.max_total_mb} MB is reached, so the workspace is full")

    def growth(self, path: str, size: int) -> int:
        """How much a file of this size at `path` would add."""
        try:
            with self.tree.locate(path) as place:
                old = place.status()
        except FileNotFoundError:
            return max(size, BLOCK) + path.count("/") * BLOCK
        return max(size, BLOCK) - (max(old.st_size, BLOCK) if old else 0)


def draft_name(tag: str = "") -> str:
    return f".laneway-{tag or secrets.token_hex(8)}.tmp"


def write(tree: Tree, path: str, data: bytes, last_check: Callable[[], None] = lambda: None) -> None:
    """A reader sees the old content or the new, and never a part."""
    if path.endswith("/"):
        raise Unfit("It names a folder")
    with tree.locate(path, make_folders=True) as place:
        draft = place.draft(draft_name(), data)
        try:
            last_check()
            draft.move_to(place)
        finally:
            draft.remove()


@contextmanager
def about(subject: str) -> Iterator[None]:
    """A path can cause nearly any error of the system, so none of them counts as the skill's own."""
    try:
        yield
    except (Unfit, OSError, UnicodeEncodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise SkillError(f"{clip(subject, 200)}: {cause}.") from None
