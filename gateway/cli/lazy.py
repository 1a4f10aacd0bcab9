"""A group that imports a command's module only when that command is wanted."""

from importlib import import_module
from typing import Any, NamedTuple

import typer
from typer.core import TyperCommand, TyperGroup

from gateway.cli.optional_value import OptionalValues


class Entry(NamedTuple):
    name: str
    source: str
    summary: str

    @property
    def module(self) -> str:
        return f"gateway.cli.{self.source.partition(':')[0]}"

    def load(self) -> Any:
        found = getattr(import_module(self.module), self.source.partition(":")[2])
        holder = typer.Typer(rich_markup_mode=None)
        if isinstance(found, typer.Typer):
            holder.add_typer(found, name=self.name)
        else:
            holder.command(self.name, cls=OptionalValues)(found)
        return typer.main.get_group(holder).commands[self.name]


class LazyGroup(TyperGroup):
    """Help, completion and the suggestions for a typo read placeholders, which have a name and a summary."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._entries = {entry.name: entry for section in self.sections().values() for entry in section}
        for entry in self._entries.values():
            self.add_command(TyperCommand(entry.name, short_help=entry.summary))

    @staticmethod
    def sections() -> dict[str, list[Entry]]:
        raise NotImplementedError

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if entry := self._entries.get(args[0]):
            self.add_command(entry.load())
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self._entries))
        for title, entries in self.sections().items():
            with formatter.section(title):
                formatter.write_dl([(entry.name.ljust(width), entry.summary) for entry in entries])
