"""What every command shares: its options, its way to the store, and its two forms of output.

The commands import the rest of Laneway as they run, so that --help need not wait for it.
"""

from __future__ import annotations

import sys
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from agent_core.errors import InvalidInput, LanewayError, SetupError
from agent_core.identity.principals import Role, Scope
from agent_core.text import to_json, well_formed

if TYPE_CHECKING:
    from agent_core.services import Services
    from gateway.settings import Settings

T = TypeVar("T")
ConfigOption = Annotated[
    Path | None, typer.Option("--config", help="The config file, instead of config.toml in LANEWAY_HOME.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
YesOption = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]
RoleOption = Annotated[
    Role | None, typer.Option(help="Set the principal's role. A new one is otherwise a member.")
]
ScopeOption = Annotated[
    list[Scope] | None, typer.Option(help="Repeat it for several. Default: chat and mcp.")
]


@dataclass(frozen=True)
class Invocation:
    config: Path | None = None
    as_json: bool = False
    _in_force: list[Settings] = field(default_factory=list)

    def settings(self, flags: Mapping[str, object] | None = None) -> Settings:
        """With the live values once `with_services` has opened the store, and without them before."""
        return self._in_force[-1] if self._in_force and not flags else self.written_settings(flags)

    def live_settings(self) -> Settings:
        """For a command that needs them before its work. It opens the store."""

        async def read(_: Services) -> Settings:
            return self.settings()

        return self.with_services(read)

    def written_settings(self, flags: Mapping[str, object] | None = None) -> Settings:
        from agent_core.config.loading import find_home
        from gateway.settings import read_settings

        return read_settings(find_home(), self.config, flags)

    def with_services(self, work: Callable[[Services], Awaitable[T]], *, to_restore: bool = False) -> T:
        import uvloop

        from agent_core.config.loading import find_home
        from agent_core.services import open_services

        async def run() -> T:
            settings = self.written_settings()
            async with open_services(settings, find_home(), to_restore=to_restore) as services:
                if not to_restore:
                    await self._read_live(settings, services)
                return await work(services)

        return uvloop.run(run())

    async def _read_live(self, written: Settings, services: Services) -> None:
        from agent_core.config.loading import find_home
        from agent_core.live.stored import StoredSettings

        if live := (await StoredSettings(services.store, services.secret_key).read()).values:
            from gateway.live.fitting import fit_what_can

            fitted = fit_what_can(written, live, None, find_home())
            if fitted.fault and not self._in_force:
                typer.echo(f"Some live settings do not fit here, and are left out.\n{fitted.fault}", err=True)
            self._in_force.append(fitted.settings)
            services.shards.adopt(fitted.settings.lanes)

    def show(self, value: object, for_people: str) -> None:
        typer.echo(to_json(value) if self.as_json else for_people)

    def show_rows(self, rows: Sequence[Mapping[str, object]], if_none: str) -> None:
        if self.as_json or not rows:
            return self.show(rows, if_none)
        from rich.cells import cell_len, set_cell_size

        # Never wrapped or cut, so that ids can be copied and rows searched.
        lines = [list(rows[0]), *([_printable(value) for value in row.values()] for row in rows)]
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
        return typer.echo("\n".join("  ".join(map(set_cell_size, line, widths)).rstrip() for line in lines))


def confirm(what_goes: str) -> None:
    """On standard error, which leaves the output to --json."""
    if not sys.stdin.isatty():
        raise InvalidInput(
            f"{what_goes}\nThere is no terminal to ask on. Add --yes to go ahead.", code="not_confirmed"
        )
    if not typer.confirm(f"{what_goes}\nThis cannot be undone. Go ahead?", err=True):
        raise InvalidInput("Nothing was removed.", code="not_confirmed")


def tally(counts: Mapping[str, int]) -> str:
    lines = [f"{count:>9,}  {what.replace('_', ' ')}" for what, count in counts.items() if count]
    return "\n".join(lines) or "  nothing"


def _printable(value: object) -> str:
    """Senders wrote some of this, and must not reach the terminal's escape codes."""
    text = ", ".join(value) if isinstance(value, list) else "-" if value is None else str(value)
    return "".join(character if character.isprintable() else " " for character in text)


@contextmanager
def command(context: typer.Context, config: Path | None, as_json: bool) -> Iterator[Invocation]:
    """Merges the options given before and after the command's name, and reports errors in one line."""
    outer: Invocation = context.obj
    invocation = Invocation(config or outer.config, as_json or outer.as_json)
    try:
        try:
            yield invocation
        except BrokenPipeError:
            # The reader has seen enough, as `head` does. Typer ends that quietly.
            raise
        except OSError as error:
            raise SetupError(f"Cannot use {error.filename or 'a file'}: {error.strerror}.") from error
    except LanewayError as error:
        message = well_formed(error.message)
        if invocation.as_json:
            typer.echo(to_json({"error": message, "code": error.code}))
        typer.echo(message, err=True)
        raise typer.Exit(1) from None
