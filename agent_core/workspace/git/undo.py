"""Takes back what a command did to the repository, when its changes cannot be carried to the files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agent_core.workspace.desk import write
from agent_core.workspace.tree import Tree


@contextmanager
def undone_on_error(repository: Path) -> Iterator[None]:
    """Otherwise a refused `switch` would move the branch, and a refused `stash pop` lose the stash."""
    before = _paths(repository)
    # An object is only ever added.
    contents = {path: (repository / path).read_bytes() for path in before if not path.startswith("objects/")}
    try:
        yield
    except Exception:
        added = _paths(repository) - before
        # Objects go last, so that a crash leaves nothing that refers to a missing one.
        for path in added:
            if not path.startswith("objects/"):
                (repository / path).unlink()
        for path, content in contents.items():
            if not (file := repository / path).is_file() or file.read_bytes() != content:
                write(Tree(str(repository), "/"), path, content)
        for path in added:
            if path.startswith("objects/"):
                (repository / path).unlink()
        raise


def _paths(repository: Path) -> set[str]:
    return {str(file.relative_to(repository)) for file in repository.rglob("*") if file.is_file()}
