"""Questions at a terminal. They go to standard error, which leaves the output to --json."""

import shutil
import sys
import textwrap
from collections.abc import Sequence
from getpass import getpass

import typer

from gateway.cli.replay import printable

WIDEST = 100


def wrapped(text: str, indent: str = "") -> str:
    width = min(shutil.get_terminal_size().columns - 1, WIDEST) if sys.stderr.isatty() else sys.maxsize
    wrapper = textwrap.TextWrapper(
        max(width, 20), subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(map(wrapper.fill, printable(text).split("\n")))


class Terminal:
    """The end of input raises EOFError."""

    def say(self, text: str) -> None:
        typer.echo(wrapped(text), err=True)

    def good(self, text: str) -> None:
        typer.secho(wrapped(f"✓ {text}", "  "), fg="green", err=True)

    def bad(self, text: str) -> None:
        typer.secho(wrapped(f"✗ {text}", "  "), fg="red", err=True)

    def choose(self, question: str, options: Sequence[str], default: int = 0) -> int:
        typer.secho(f"\n{question}", bold=True, err=True)
        for number, option in enumerate(options, 1):
            typer.echo(wrapped(f"{number:>3}  {option}", "     "), err=True)
        numbers = [str(number) for number in range(1, len(options) + 1)]
        while True:
            typed = self.text("Number", numbers[default]).rstrip(".)").lower()
            if typed in numbers:
                return numbers.index(typed)
            if len(named := [each for each in options if each.lower().startswith(typed)]) == 1:
                return options.index(named[0])
            self.bad(f"Give a number from 1 to {len(options)}.")

    def text(self, question: str, default: str = "") -> str:
        typer.echo(f"{question}{f' [{printable(default)}]' if default else ''}: ", nl=False, err=True)
        return input().strip() or default

    def hidden(self, question: str) -> str:
        try:
            return getpass(f"{question}: ")
        except UnicodeError:
            return "\ufffd"

    def confirm(self, question: str, *, default: bool) -> bool:
        typer.echo(err=True)
        while True:
            typed = self.text(typer.style(wrapped(f"{question} [{'Y/n' if default else 'y/N'}]"), bold=True))
            if typed.lower() in ("", "y", "yes", "n", "no"):
                return typed.lower().startswith("y") if typed else default
            self.bad("Give y or n.")
