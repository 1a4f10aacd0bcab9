"""laneway backup and laneway restore"""

from __future__ import annotations

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated

import typer

from agent_core.config.loading import find_home
from agent_core.config.secret_key import read_secret_key
from agent_core.errors import InvalidInput
from agent_core.text import Json, well_formed
from gateway.cli.common import ConfigOption, JsonOption, command

if TYPE_CHECKING:
    from agent_core.backup.file import Summary

STANDARD = Path("-")


def backup(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The file to write, or - for standard output.")
    ],
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write everything in the store to a file. Replicas may go on serving."""
    from agent_core.backup.destination import whole_file
    from agent_core.backup.take import take_backup

    with command(context, config, as_json) as invocation:
        piped = file == STANDARD
        if piped and (invocation.as_json or sys.stdout.isatty()):
            raise InvalidInput("With -, standard output takes the backup: redirect it, and leave --json out.")
        with nullcontext(sys.stdout.buffer) if piped else whole_file(file, replace=force) as output:
            summary = invocation.with_services(lambda services: take_backup(services.store, output))
            output.flush()
        if not piped:
            report = _report(file, summary)
            invocation.show(report, "Wrote {records} records to {file}.".format(**report))


def restore(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A backup, or - for standard input.")],
    new_secret_key: Annotated[
        bool, typer.Option("--new-secret-key", help="Go on without the secret key that it was taken with.")
    ] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Fill an unused store from a backup. No replica may be running."""
    from agent_core.backup.file import Backup
    from agent_core.backup.restore import check_secret_key, restore_backup

    with command(context, config, as_json) as invocation, _rereadable(file) as source:
        checked, home = Backup(source), find_home()
        # Reading the settings also loads the home's .env, which may hold the key.
        invocation.settings()
        if not new_secret_key:
            check_secret_key(checked, read_secret_key(home))
        left_out = invocation.with_services(
            lambda services: restore_backup(services.store, checked, services.secret_key), to_restore=True
        )
        report = _report(file, checked.summary) | {"secrets_left_out": left_out}
        lines = ["Restored {records} records, as of {taken_at}.".format(**report)]
        if left_out:
            lines.append(f"These secrets need the old key, and were left out: {', '.join(left_out)}.")
            lines.append("Store each again with `laneway secrets set NAME`.")
        invocation.show(report, "\n".join(lines))


@contextmanager
def _rereadable(file: Path) -> Iterator[IO[bytes]]:
    """A backup is read once to check it and once to restore it, which a pipe does not allow."""
    with nullcontext(sys.stdin.buffer) if file == STANDARD else file.open("rb") as source:
        if source.seekable():
            yield source
        else:
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(source, copy)
                yield copy


def _report(file: Path, summary: Summary) -> Json:
    taken_at = datetime.fromtimestamp(summary.taken_at // 1000, UTC).isoformat()
    return {"file": well_formed(str(file)), "records": summary.records, "taken_at": taken_at}
