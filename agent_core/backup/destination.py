"""A private file that appears whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from agent_core.backup.errors import BackupFailed
from agent_core.config.key_files import sync_folder


@contextmanager
def whole_file(path: Path, *, replace: bool) -> Iterator[IO[bytes]]:
    _check_free(path, replace)
    target = path.resolve()
    try:
        # mkstemp gives mode 0600 whatever the umask.
        descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=".laneway-", suffix=".partial")
    except OSError as error:
        raise BackupFailed(f"Cannot write in {target.parent}: {error.strerror}.") from error
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _check_free(path, replace)
        Path(draft).replace(target)
        sync_folder(target.parent)
    finally:
        Path(draft).unlink(missing_ok=True)


def _check_free(path: Path, replace: bool) -> None:
    if not path.exists():
        return
    if not path.is_file():
        raise BackupFailed(f"{path} is not a regular file. Name a file, or - for standard output.")
    if not replace:
        raise BackupFailed(f"{path} exists. Choose another name, or add --force to replace it.")
