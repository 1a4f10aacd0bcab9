"""Loads a Lua script from the `lua` folder of its package."""

import hashlib
from importlib.resources import files

from agent_core.store.keys import lua_names


class Script:
    """The file's first line holds Redis's flags, unless given here. The prelude and `shared` go in after it.

    A shared file of another package is named `package:file`.
    """

    def __init__(self, package: str | None, name: str, *shared: str, flags: str | None = None) -> None:
        first_line, _, body = _read(package, name).partition("\n")
        flags = f"#!lua flags={flags}" if flags else first_line
        body = "\n".join([_read(__package__, "prelude"), *(_read(package, part) for part in shared), body])
        self.source = "\n".join([flags, lua_names(body), body])
        self.sha = hashlib.sha1(self.source.encode(), usedforsecurity=False).hexdigest()


def _read(package: str | None, name: str) -> str:
    elsewhere, _, name = name.rpartition(":")
    return (files(elsewhere or str(package)) / "lua" / f"{name}.lua").read_text(encoding="utf-8")
