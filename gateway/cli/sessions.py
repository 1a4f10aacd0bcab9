"""laneway sessions"""

from __future__ import annotations

import os
import sys
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from heapq import nlargest
from operator import attrgetter
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, TypeVar

import orjson
import typer

from agent_core.identity.principals import FIRST_OWNER
from agent_core.text import Json, shorten, well_formed
from gateway.cli.common import ConfigOption, Invocation, JsonOption, command
from gateway.cli.progress import progress
from gateway.cli.replay import heading, replayed

if TYPE_CHECKING:
    from agent_core.services import Services
    from agent_core.sessions.session import Session
    from agent_core.sessions.sessions import Sessions

T = TypeVar("T")
app = typer.Typer(no_args_is_help=True, help="Look at, copy, move and delete sessions.")
COLUMNS = ("id", "principal", "place", "messages", "updated_at", "title")


def _as_text(argument: str | None) -> str | None:
    """A shell can pass bytes that are not UTF-8."""
    return argument and well_formed(argument)


Which = Annotated[
    str,
    typer.Argument(
        metavar="SESSION", callback=_as_text, help="An id, or a name for the session that is current there."
    ),
]
Whose = Annotated[
    str | None,
    typer.Option(
        callback=_as_text, help="Whose session. An id seldom needs it; a name is otherwise owner's."
    ),
]
OnlyOf = Annotated[str | None, typer.Option(callback=_as_text, help="Only this one's sessions.")]
NewName = Annotated[
    str | None,
    typer.Option("--session", callback=_as_text, help="An unused name to go on under. Default: a new one."),
]


@app.command("list")
def list_sessions(
    context: typer.Context,
    principal: OnlyOf = None,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many of the latest to show.")] = 100,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List sessions, the last used first."""

    async def latest(services: Services) -> list[Session]:
        found: list[Session] = []
        async for session in services.sessions.all_of(principal):
            found.append(session)
            if len(found) > 2 * limit:
                found = nlargest(limit, found, attrgetter("updated_ms", "id"))
        return nlargest(limit, found, attrgetter("updated_ms", "id"))

    with command(context, config, as_json) as invocation:
        _show_table(invocation, invocation.with_services(latest), "There are no sessions.")


@app.command()
def show(
    context: typer.Context,
    which: Which,
    principal: Whose = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Replay a session: its messages, skill calls, approvals and summaries."""
    from agent_core.sessions.shapes import shown_turn

    async def replay(sessions: Sessions, session: Session) -> None:
        turns = (shown_turn(record) async for page in sessions.reader.whole(session) for record in page)
        if invocation.as_json:
            return invocation.show(session.shown() | {"transcript": [turn async for turn in turns]}, "")
        typer.echo(heading(session.shown()))
        async for turn in turns:
            typer.echo(replayed(turn))
        return None

    with command(context, config, as_json) as invocation:
        _with_session(invocation, principal, which, replay)


@app.command()
def search(
    context: typer.Context,
    query: Annotated[
        str, typer.Argument(callback=_as_text, help="What to look for, by words or by meaning.")
    ],
    principal: Annotated[str, typer.Option(callback=_as_text, help="Whose sessions.")] = FIRST_OWNER,
    limit: Annotated[int, typer.Option(min=1, max=100, help="How many messages to show.")] = 10,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Search the messages of one principal's sessions."""
    with command(context, config, as_json) as invocation:
        found = invocation.with_services(
            lambda services: services.memory.recall.messages(principal, query, limit)
        )
        rows = [
            {
                "session": match["session"],
                "at": match["at"],
                "role": match["role"],
                "text": shorten(match["text"], 200),
            }
            for match in found
        ]
        invocation.show_rows(
            found if invocation.as_json else rows, f"No message of {principal} matches that."
        )


@app.command()
def rename(
    context: typer.Context,
    which: Which,
    title: Annotated[str, typer.Argument(callback=_as_text, help="The new title.")],
    principal: Whose = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give a session a title, which no automatic one replaces."""
    with command(context, config, as_json) as invocation:
        session = _with_session(invocation, principal, which, lambda sessions, it: sessions.rename(it, title))
        invocation.show(session.shown(), heading(session.shown()))


@app.command()
def fork(
    context: typer.Context,
    which: Which,
    principal: Whose = None,
    name: NewName = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Copy a session, to go on under another name."""
    with command(context, config, as_json) as invocation:
        session = _with_session(invocation, principal, which, lambda sessions, it: sessions.fork(it, name))
        invocation.show(session.shown(), heading(session.shown()))


@app.command()
def export(
    context: typer.Context,
    which: Which,
    principal: Whose = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A new file, instead of standard output.")
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a session as JSON Lines, which `sessions import` reads."""

    async def write(sessions: Sessions, session: Session) -> None:
        parts = sessions.export(session)
        if invocation.as_json and not output:
            return invocation.show(
                [orjson.loads(line) async for part in parts for line in part.splitlines()], ""
            )
        with _destination(output) as file:
            async for part in parts:
                file.write(part)
        if output:
            path = well_formed(str(output))
            invocation.show(session.shown() | {"file": path}, f"Exported {session.id} to {path}.")
        return None

    with command(context, config, as_json) as invocation:
        _with_session(invocation, principal, which, write)


@app.command("import")
def import_session(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="An export, or JSON Lines of {role, content}.")],
    principal: Annotated[str, typer.Option(callback=_as_text, help="Whose session it becomes.")],
    name: NewName = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a session from a file, whole or not at all. It returns once it can be searched."""
    from agent_core.sessions.imports import MAX_FILE_BYTES

    with command(context, config, as_json) as invocation:
        with file.open("rb") as opened:
            data = opened.read(MAX_FILE_BYTES + 1)
        with progress("Embedding messages") as advance:
            session = invocation.with_services(
                lambda services: services.sessions.import_file(principal, data, name, advance)
            )
        invocation.show(session.shown(), heading(session.shown()))


@app.command()
def delete(
    context: typer.Context,
    which: Which,
    principal: Whose = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Delete a session for good. Notes stay."""

    async def remove(sessions: Sessions, session: Session) -> None:
        await sessions.delete(session)
        invocation.show({"id": session.id, "deleted": True}, f"Deleted {session.id}.")

    with command(context, config, as_json) as invocation:
        _with_session(invocation, principal, which, remove)


@app.command()
def prune(
    context: typer.Context,
    older_than_days: Annotated[float, typer.Option(help="Counted from a session's last turn.")],
    principal: OnlyOf = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list what would go.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Delete the sessions that have been idle for some time, and list them."""

    async def remove(services: Services) -> list[Session]:
        return [each async for each in services.sessions.prune(principal, older_than_days, dry_run=dry_run)]

    with command(context, config, as_json) as invocation:
        pruned = invocation.with_services(remove)
        _show_table(invocation, pruned, "No session is that old.")
        if pruned and not invocation.as_json:
            typer.echo(f"{'Would delete' if dry_run else 'Deleted'} {len(pruned):,}.")


def _with_session(
    invocation: Invocation, owner: str | None, which: str, work: Callable[[Sessions, Session], Awaitable[T]]
) -> T:
    async def run(services: Services) -> T:
        sessions = services.sessions
        found = sessions.find_anyones(which) if owner is None else sessions.find(owner, which)
        return await work(sessions, await found)

    return invocation.with_services(run)


def _show_table(invocation: Invocation, sessions: Iterable[Session], if_none: str) -> None:
    rows: list[Json] = [session.shown() for session in sessions]
    if not invocation.as_json:
        rows = [{name: row[name] for name in COLUMNS} for row in rows]
    invocation.show_rows(rows, if_none)


@contextmanager
def _destination(path: Path | None) -> Iterator[IO[bytes]]:
    """A file is for its owner alone, replaces none, and is removed unless it is whole."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    file = open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
    try:
        with file:
            yield file
    except BaseException:
        path.unlink()
        raise
