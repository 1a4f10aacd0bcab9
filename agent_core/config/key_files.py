"""Replaces secret.key so that, whenever the process is killed, the store's key is on disk."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from agent_core.config.secret_key import FILE_NAME, SecretKey, next_key_file


@contextmanager
def replacing_key_file(home: Path, new: SecretKey) -> Iterator[None]:
    """If the body fails, the store may have either key, so both files stay."""
    file = next_key_file(home, new.fingerprint)
    # Once the body has succeeded, no rotation that began before it can.
    abandoned = [other for other in file.parent.glob(f"{FILE_NAME}.next-*") if other != file]
    with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as stream:
        stream.write(os.fsencode(new.value) + b"\n")
        stream.flush()
        # Root may be running this for a service's account.
        with suppress(PermissionError):
            owner = (home / FILE_NAME).stat()
            os.fchown(stream.fileno(), owner.st_uid, owner.st_gid)
        os.fsync(stream.fileno())
    sync_folder(file.parent)
    yield
    adopt_key_file(home, new)
    for other in abandoned:
        other.unlink(missing_ok=True)


def adopt_key_file(home: Path, key: SecretKey) -> None:
    file = next_key_file(home, key.fingerprint)
    # Another process may have done it.
    with suppress(FileNotFoundError):
        file.replace((home / FILE_NAME).resolve())
        sync_folder(file.parent)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
