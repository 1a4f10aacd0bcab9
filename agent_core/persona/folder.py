"""A folder of Markdown on disk, be it Laneway's, OpenClaw's or ZeroClaw's."""

import json
import os
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from pydantic import ValidationError

from agent_core.config.key_files import sync_folder
from agent_core.errors import Conflict, InvalidInput, NotFound, TooLarge
from agent_core.persona.documents import DOCUMENTS
from agent_core.persona.exchange import BASE_FILE, MEMORY, Base, Exchange
from agent_core.persona.note_changes import LOGS

MAX_BYTES = 16 * 2**20
NAMES = (*DOCUMENTS, MEMORY)
OTHER = "it is no persona document or memory file; `laneway knowledge add` takes documents"
REASONS = {
    "boot.md": "Laneway runs no checklist when it starts",
    "bootstrap.md": "it is another agent's first-run script",
    "skills": "`laneway skills install` takes this folder",
    "brain.db": "it is a database, and only Markdown is read",
    **dict.fromkeys(("sessions", "state", "cron"), "it is another agent's own state"),
}


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self._room = MAX_BYTES
        present = {each.name.lower(): each for each in self._path.iterdir()} if path.exists() else {}
        self._paths = {name: self._path / name for name in (*NAMES, BASE_FILE)}
        # Some workspaces have a memory.md.
        for name in NAMES:
            if not os.path.lexists(self._paths[name]) and name.lower() in present:
                self._paths[name] = present[name.lower()]

    def for_pull(self, principal: str, *, force: bool) -> Exchange:
        base = self._base(principal)
        files = {name: self._read(self._paths[name]) for name in NAMES if os.path.lexists(self._paths[name])}
        return Exchange(files, base, force)

    def for_push(self, principal: str, *, force: bool) -> Exchange:
        exchange = self.for_pull(principal, force=force)
        for path in self._others(self._path):
            name = self._name(path)
            if name.startswith(LOGS) and path.suffix.lower() == ".md":
                exchange.files[name] = self._read(path)
            else:
                why = "it is a link" if path.is_symlink() else REASONS.get(path.name.lower(), OTHER)
                exchange.report.leave_out(name, why)
        if not exchange.files:
            raise NotFound(f"{self._path} has none of {', '.join(NAMES)} and {LOGS}*.md.")
        if not os.access(self._path, os.W_OK):
            raise InvalidInput(
                f"A push records what it sent in {BASE_FILE}, and cannot write in {self._path}."
            )
        return exchange

    def save(self, files: Mapping[str, str], base: Base) -> None:
        """The base goes last: files that already agree with the store never count as edits."""
        self._path.mkdir(mode=0o700, parents=True, exist_ok=True)
        record = json.dumps(base.model_dump(), indent=1, sort_keys=True) + "\n"
        for name, text in {**files, BASE_FILE: record}.items():
            target = self._paths[name].resolve()
            # Its mode is 0600 whatever the umask.
            descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=".laneway-")
            try:
                with os.fdopen(descriptor, "wb") as file:
                    file.write(text.encode())
                    file.flush()
                    os.fsync(descriptor)
                Path(draft).replace(target)
            finally:
                Path(draft).unlink(missing_ok=True)
        sync_folder(self._path)

    def _base(self, principal: str) -> Base:
        if not os.path.lexists(self._paths[BASE_FILE]):
            return Base(principal=principal)
        try:
            base = Base.model_validate_json(self._read(self._paths[BASE_FILE]))
        except ValidationError:
            raise InvalidInput(
                f"{BASE_FILE} is damaged, or from a newer release. Restore it, or remove it to start afresh."
            ) from None
        if base.principal != principal:
            raise Conflict(
                f"This folder belongs to {base.principal!r}, not to {principal!r}. Name its own with "
                f"--principal, or remove {BASE_FILE} to give it to another.",
                code="other_principal",
            )
        return base

    def _others(self, folder: Path) -> Iterator[Path]:
        for path in sorted(folder.iterdir()) if folder.exists() else ():
            if path.name.startswith(".") or path in self._paths.values():
                continue
            if f"{self._name(path)}/".startswith(LOGS) and path.is_dir() and not path.is_symlink():
                yield from self._others(path)
            else:
                yield path

    def _read(self, path: Path) -> str:
        name = self._name(path)
        # A cloned folder must not reach the operator's other files.
        if not path.is_file() or not path.resolve().is_relative_to(self._path):
            raise InvalidInput(f"{name} is not a file, or is a link that leads out of the folder.")
        with path.open("rb") as file:
            content = file.read(self._room + 1)
        self._room -= len(content)
        if self._room < 0:
            raise TooLarge(f"With {name}, the files are larger than the limit of {MAX_BYTES // 2**20} MiB.")
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise InvalidInput(f"{name}, line {line}: this is not UTF-8. Save the file as UTF-8.") from None
        if "\0" in text:
            raise InvalidInput(f"{name} holds NUL bytes, as UTF-16 does. Save the file as UTF-8.")
        return text

    def _name(self, path: Path) -> str:
        """Fit for a terminal."""
        name = path.relative_to(self._path).as_posix()
        return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in name)
