"""The further folders that owners may use, by absolute path."""

import os
from contextlib import suppress
from pathlib import Path

from agent_core.config.faults import Fault
from agent_core.identity.principals import Role
from agent_core.sandbox.settings import INSIDE
from agent_core.skills.protocol import Effect
from agent_core.text import Json
from agent_core.workspace.desk import Desk
from agent_core.workspace.settings import WorkspaceSettings
from agent_core.workspace.tree import Tree, Unfit

# Their files are the gateway's own memory and environment, and the disks.
KERNELS = (Path("/proc"), Path("/sys"), Path("/dev"))


class Roots:
    """A root with a fault is left out."""

    def __init__(self, settings: WorkspaceSettings, home: Path) -> None:
        self.faults: list[Fault] = []
        self._writable: dict[Tree, bool] = {}
        taken = [home, settings.volume(home), *KERNELS]
        # A mounted secret or a dotfile manager makes these links to somewhere else.
        taken += [(home / name).resolve() for name in ("config.toml", ".env", "secret.key", "plugins")]
        for key, writable in (("read_only_roots", False), ("writable_roots", True)):
            for listed in getattr(settings, key):
                alias = Path(os.path.expanduser(listed))  # noqa: PTH111 - this one does not raise
                if cause := _unfit(alias, taken):
                    self.faults.append(Fault(f"workspace.{key}", f"{listed} {cause}"))
                else:
                    taken.append(alias.resolve())
                    self._writable[Tree(str(alias.resolve()), str(alias))] = writable

    @property
    def any_writable(self) -> bool:
        return any(self._writable.values())

    def briefing(self) -> str:
        names = [tree.alias + ("" if can else " (read-only)") for tree, can in self._writable.items()]
        return f"For owners, the file skills also reach: {', '.join(names)}." if names else ""

    def effect_of_writing(self, arguments: Json) -> Effect:
        root = self._holding(arguments["path"])
        return "external" if root and self._writable[root] else "local"

    def tree_for(self, path: str, desk: Desk, role: Role, *, to_write: bool = False) -> Tree:
        """The path's text alone decides, as it does the effect: no link or `..` leads into another tree."""
        if role is not Role.OWNER or not (root := self._holding(path)):
            return desk.tree
        if to_write and not self._writable[root]:
            raise Unfit(f"{root.alias} is read-only")
        return root

    def _holding(self, path: str) -> Tree | None:
        return next((tree for tree in self._writable if tree.holds(path)), None)


def _unfit(root: Path, taken: list[Path]) -> str | None:
    if not root.is_absolute() or not os.path.isdir(root):  # noqa: PTH112 - likewise
        return "is not the absolute path of a folder."
    real = root.resolve()
    for other in taken:
        if _within(real, other) or _within(other, real):
            return f"overlaps {other}. A root lies apart from the home, the workspaces and other roots."
    if root.is_relative_to(INSIDE):
        return f"is in {INSIDE}, the name of the caller's own folder. Name it through a link elsewhere."
    return None


def _within(inner: Path, outer: Path) -> bool:
    for above in (inner, *inner.parents):
        with suppress(OSError):
            # The same folder may have another spelling, or be mounted twice.
            if above == outer or above.samefile(outer):
                return True
    return False
