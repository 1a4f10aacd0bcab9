"""laneway config get, set, unset, history and revert"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import asdict
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from agent_core.config.dotted import is_within, join_key
from agent_core.config.faults import ConfigError
from agent_core.config.loading import find_home
from agent_core.errors import InvalidInput
from agent_core.identity.principals import TERMINAL
from agent_core.text import Json, shorten, to_json
from gateway.cli.common import ConfigOption, Invocation, JsonOption, command

if TYPE_CHECKING:
    from agent_core.services import Services
    from gateway.live.changes import Changes
    from gateway.live.in_force import InForce
    from gateway.live.wishes import Author

T = TypeVar("T")
NO_ARGUMENT = (
    "A key is never an argument, which others can see. Leave it out or give -, and type or pipe it in."
)


def get(
    context: typer.Context,
    key: Annotated[str | None, typer.Argument(help="A dotted key, or a table. Default: all.")] = None,
    changed: Annotated[bool, typer.Option("--changed", help="List only what is not a default.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the settings in force, and where each comes from. Secrets are hidden."""
    from gateway.live.keys import path_of, unknown_key

    async def read(in_force: InForce) -> list[Json]:
        await in_force.refresh()
        return [*map(asdict, in_force.listed())]

    with command(context, config, as_json) as invocation:
        rows = _in_force(invocation, read)
        if key is not None:
            table = join_key(path_of(key))
            if not (found := [row for row in rows if is_within(row["key"], table)]):
                raise ConfigError(unknown_key(path_of(key), [row["key"] for row in rows]))
            rows = found
            if rows[0]["key"] == table:
                invocation.show(rows[0], _in_words(rows[0]["value"]))
                if not invocation.as_json:
                    typer.echo(f"Source: {rows[0]['source']}. It changes {_when(rows[0])}.", err=True)
                return
        rows = [row for row in rows if not changed or row["source"] != "default"]
        invocation.show_rows(rows if invocation.as_json else [*map(_row, rows)], "All are at their defaults.")


def set_values(
    context: typer.Context,
    words: Annotated[
        list[str],
        typer.Argument(metavar="KEY VALUE...", help="Several pairs make one change. null is no value."),
    ],
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Change a setting on every replica, without a restart. A secret comes from a prompt or a pipe."""
    with command(context, config, as_json) as invocation:
        values = _pairs(words)
        _change(invocation, lambda changes, author: changes.change(author, values))


def unset(
    context: typer.Context,
    keys: Annotated[list[str] | None, typer.Argument(metavar="KEY...", help="Keys, or tables.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Take out every live value.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take a live value out, so that the file's or the default counts again."""
    with command(context, config, as_json) as invocation:
        if bool(keys) == everything:
            raise InvalidInput("Give either a key or --all.")
        _change(
            invocation,
            lambda changes, author: changes.change(author, {}, keys) if keys else changes.clear(author),
            "Nothing changed, since that has no live value. What config.toml sets is taken out there.",
        )


def history(context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """List the last changes of live settings, newest first."""
    from gateway.live.changes import Changes

    with command(context, config, as_json) as invocation:
        changes = _in_force(invocation, lambda in_force: Changes(in_force).history())
        rows = [
            {
                "version": change["version"],
                "at": f"{datetime.fromtimestamp(change['at'], UTC):%Y-%m-%d %H:%M:%S} UTC",
                "by": change["by"],
                "change": _edit_in_words(edit),
            }
            for change in changes
            for edit in change["edits"]
        ]
        invocation.show_rows(changes if invocation.as_json else rows, "No setting has been changed live.")


def revert(
    context: typer.Context,
    version: Annotated[int | None, typer.Argument(help="From `config history`. Default: the last.")] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Undo one change. The changes of other keys stay."""
    with command(context, config, as_json) as invocation:
        _change(invocation, lambda changes, author: changes.revert(author, version, {}))


def _in_force(invocation: Invocation, work: Callable[[InForce], Awaitable[T]]) -> T:
    from gateway.live.in_force import InForce

    async def run(services: Services) -> T:
        return await work(InForce(invocation.written_settings(), find_home(), services))

    return invocation.with_services(run)


def _change(
    invocation: Invocation,
    work: Callable[[Changes, Author], Awaitable[Json | None]],
    if_none: str = "Nothing changed, since it was so already.",
) -> None:
    from gateway.live.changes import Changes
    from gateway.live.wishes import Author

    change = _in_force(invocation, lambda found: work(Changes(found), Author(TERMINAL, at_the_machine=True)))
    lines = [if_none]
    if change:
        lines = [*map(_edit_in_words, change["edits"])]
        lines.append(f"Stored as version {change['version']}. `laneway config revert` undoes it.")
    invocation.show({"change": change}, "\n".join(lines))


def _pairs(words: list[str]) -> Json:
    from gateway.cli.secrets import read_secret
    from gateway.live.keys import field_at, is_live, kind_of, path_of

    values: Json = {}
    rest = iter(words)
    for word in rest:
        key, is_joined, joined = word.partition("=")
        typed = joined if is_joined else next(rest, None)
        path = path_of(key)
        if (field := field_at(path)) and kind_of(field) in ("secret", "secrets"):
            if not is_live(join_key(path)):
                typed = "null"  # for the checks to say that it takes a restart
            elif typed in (None, "-"):
                typed = read_secret(key)
            elif not str(typed).startswith("secret:") and typed not in ("null", "[]"):
                raise InvalidInput(NO_ARGUMENT)
        elif typed is None:
            raise InvalidInput("Each key needs a value, as in `laneway config set autonomy.level full`.")
        values[key] = None if typed == "null" else typed
    return values


def _in_words(value: object) -> str:
    text = value if isinstance(value, str) else to_json(value)
    return "".join(each if each.isprintable() or each == "\n" else " " for each in text)


def _brief(value: object) -> str:
    return " ".join(shorten(_in_words(value), 200).split())[:60]


def _when(row: Json) -> str:
    return "at once" if row["live"] else "at a restart"


def _row(row: Json) -> Json:
    value = None if row["value"] is None else _brief(row["value"])
    return {"key": row["key"], "value": value, "source": row["source"], "changes": _when(row)}


def _edit_in_words(edit: Json) -> str:
    was = f" (was {_brief(edit['before'])})" if edit["was_live"] else ""
    return f"{edit['key']} = {_brief(edit['after'])}{was}" if edit["is_live"] else f"{edit['key']} unset{was}"
