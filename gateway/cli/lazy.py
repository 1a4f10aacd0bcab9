"""A group that imports a command's module only when that command is wanted."""

import os
from importlib import import_module
from typing import Any, NamedTuple

import typer
from typer.core import TyperCommand, TyperGroup

from gateway.cli.optional_value import OptionalValues

COMPLETING = "_LANEWAY_COMPLETE"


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
        command = typer.main.get_group(holder).commands[self.name]
        _summarise_whole(command)
        return command


def _summarise_whole(group: Any) -> None:
    """A list of commands would cut each one's first paragraph at the end of the line."""
    for command in getattr(group, "commands", {}).values():
        command.short_help = command.short_help or (command.help or "").partition("\n\n")[0]
        _summarise_whole(command)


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

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args[-1:] == ["--help"] and args[0] in self._entries and not ctx.resilient_parsing:
            self._show_help(ctx, args[:-1])
        return super().parse_args(ctx, args)

    def _show_help(self, ctx: Any, names: list[str]) -> None:
        """If they name a command. Parsing the options that were not given would import pydantic."""
        commands = {names[0]: self._entries[names[0]].load()}
        for name in names:
            if not (command := commands.get(name)):
                return
            ctx, commands = type(ctx)(command, parent=ctx, info_name=name), getattr(command, "commands", {})
        typer.echo(ctx.get_help())
        raise typer.Exit

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if entry := self._entries.get(args[0]):
            self.add_command(entry.load())
        return super().resolve_command(ctx, args)

    def main(self, *arguments: Any, **options: Any) -> Any:
        if COMPLETING in os.environ:
            # Typer learns the shells only as it makes its own options for completion, which are not shown.
            import_module("typer.completion").get_completion_inspect_parameters()
        return super().main(*arguments, **options)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self._entries))
        for title, entries in self.sections().items():
            with formatter.section(title):
                formatter.write_dl([(entry.name.ljust(width), entry.summary) for entry in entries])
