"""Lays Markdown's blocks out as runs: bullets, indents and blank lines become text."""

import regex

from gateway.channels.markup import tables
from gateway.channels.markup.inline import inline_runs
from gateway.channels.markup.parser import Block, Budget, Tangled, parse
from gateway.channels.markup.runs import Mark, Run, is_blank, text_of

_LANGUAGE = regex.compile(r"[A-Za-z0-9_+#.-]{1,24}(?=\s|$)")


def lay_out(text: str, longest_url: int) -> list[Run]:
    """Gives no runs for text that is better shown as it was written."""
    page = _Page(longest_url, Budget(50_000 + 8 * len(text)))
    try:
        page.add_blocks(parse(text), "\n\n")
    except Tangled:
        return []
    return page.runs


class _Page:
    def __init__(self, longest_url: int, room: Budget) -> None:
        self.runs: list[Run] = []
        self._longest_url = longest_url
        self._room = room  # indents and repeated table headers can multiply a text's length
        self._quote: tuple[Mark, ...] = ()
        self._indent = ""
        self._bullet = ""  # waits for its item's first line
        self._gap = ""  # waits for the next block

    def add_blocks(self, parent: Block, gap: str) -> None:
        for index, block in enumerate(parent.children):
            if index:
                self._gap = gap
            self._add_block(block)

    def _add_block(self, block: Block) -> None:
        match block.type:
            case "paragraph" | "heading":
                self._write(self._inline(block, bold=block.type == "heading"))
            case "bullet_list" | "ordered_list":
                self._add_list(block)
            case "blockquote":
                outer = self._quote
                self._quote = outer or (Mark("quote", str(block.token.map)),)
                self.add_blocks(block, "\n\n")
                self._quote = outer
            case "fence" | "code_block":
                self._add_code(block.token.content, block.token.info.strip())
            case "table":
                self._add_table([row for section in block.children for row in section.children])
            case "hr":
                self._write([Run("──────────")])

    def _add_list(self, block: Block) -> None:
        parts = (part for item in block.children for part in item.children)
        loose = any(part.type == "paragraph" and not part.token.hidden for part in parts)
        gap, outer, first = "\n\n" if loose else "\n", self._indent, block.children[0].token.info
        for index, item in enumerate(block.children):
            bullet = "◦ " if outer else "• "
            if block.type == "ordered_list":
                number = int(first) + index if index and item.token.info == first else item.token.info
                bullet = f"{number}{item.token.markup} "
            if index:
                self._gap = gap
            self._bullet = (self._bullet or outer) + bullet
            self._indent = outer + "   "
            self.add_blocks(item, gap)
            self._write([])  # an empty item still shows its bullet
        self._indent = outer

    def _add_code(self, code: str, info: str = "") -> None:
        language = match[0] if (match := _LANGUAGE.match(info)) else ""
        self._write([Run(info.removeprefix(language).strip())])
        if not is_blank(code):
            self._append([Run(code.strip("\n"), (Mark("code_block", language),))])

    def _add_table(self, blocks: list[Block]) -> None:
        rows = [[self._inline(cell, bold=cell.type == "th") for cell in row.children] for row in blocks]
        right_aligned = [cell.token.attrs.get("style") == "text-align:right" for cell in blocks[0].children]
        if grid := tables.as_grid(rows, right_aligned):
            self._add_code(grid)
            return
        for record in tables.as_records(rows):
            self._write(record)
            self._gap = "\n\n"

    def _inline(self, block: Block, *, bold: bool) -> list[Run]:
        return inline_runs(block.children[0].token.children or [], self._longest_url, bold=bold)

    def _write(self, runs: list[Run]) -> None:
        self._room.spend(sum(1 + sum(len(mark.detail) for mark in run.marks[:1]) for run in runs))
        if self._bullet or not is_blank(text_of(runs)):
            lines = [Run(text.replace("\n", "\n" + self._indent), marks) for text, marks in runs]
            lines.insert(0, Run(self._bullet or self._indent))
            self._append([Run(text, self._quote + marks) for text, marks in lines if text])
            self._bullet = ""

    def _append(self, runs: list[Run]) -> None:
        self._room.spend(len(text_of(runs)))
        if self.runs:
            same_quote = self.runs[-1].marks[:1] == runs[0].marks[:1] == self._quote
            self.runs.append(Run(self._gap, self._quote if same_quote else ()))
        self.runs += runs
        self._gap = "\n"
