"""Markdown for a terminal, a block at a time as it arrives."""

from collections.abc import Iterator
from typing import ClassVar

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown, MarkdownElement, TableElement
from rich.syntax import Syntax
from rich.table import Table

from gateway.cli.replay import printable

# Rich would drop HTML, an image's address and a link's definition. Here they stay as text.
PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
PARSER.disable(["image", "reference"])
MAX_PREVIEW_CHARS = 6000
# The parser drops what is nested much deeper.
MAX_LEVEL = 16


class _Code(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        """With no margin or background, so that it can be copied, and read on any theme."""
        yield Syntax(str(self.text).rstrip("\n"), self.lexer_name, theme="ansi_dark", word_wrap=True)


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        self.text.justify = "left"
        yield self.text


class _Table(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            for column in table.columns if isinstance(table, Table) else ():
                column.overflow = "fold"
            yield table


def _tokens(text: str) -> Iterator[Token]:
    """A block that is nested too deeply stays as it was written."""
    lines, block = text.split("\n"), []
    for token in PARSER.parse(text):
        block.append(token)
        if token.level == 0 and token.nesting <= 0:
            if block[0].map and any(each.level > MAX_LEVEL for each in block):
                block = [Token("code_block", "code", 0, content="\n".join(lines[slice(*block[0].map)]))]
            yield from block
            block = []


class Answer(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = Markdown.elements | {
        "fence": _Code,
        "code_block": _Code,
        "heading_open": _Heading,
        "table_open": _Table,
    }

    def __init__(self, text: str) -> None:
        # A link's address is written out, so that its words cannot hide where it leads.
        super().__init__("", hyperlinks=False)
        self.parsed = list(_tokens(printable(text.replace("\r\n", "\n"))))
        for token in (child for block in self.parsed for child in block.children or ()):
            if token.type == "softbreak":
                token.type = "hardbreak"


class Blocks:
    """A terminal cannot redraw what has scrolled away, so only the last block is kept open to change."""

    def __init__(self) -> None:
        self.settled = ""
        self.open = ""

    def settle(self) -> Iterator[str]:
        # Half a line does not yet say which block it belongs to.
        lines = self.open.split("\n")[:-1]
        tokens = PARSER.parse("\n".join(lines).replace("\r", " "))
        starts = [token.map[0] for token in tokens if token.level == 0 and token.map]
        if len(starts) > 1:
            whole = "\n".join(lines[: starts[-1]]) + "\n"
            self.settled, self.open = self.settled + whole, self.open[len(whole) :]
            yield whole

    def preview(self) -> str:
        """A long block's middle is left out, as it is drawn many times a second. Its start gives its kind."""
        if len(self.open) <= MAX_PREVIEW_CHARS:
            return self.open
        start = "\n".join(self.open[:MAX_PREVIEW_CHARS].split("\n")[:2])
        end = self.open[-MAX_PREVIEW_CHARS:]
        return f"{start}\n{end.partition(chr(10))[2] or end}"
