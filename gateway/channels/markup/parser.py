"""markdown-it, set up so that it drops no text and does a bounded amount of work."""

from typing import NamedTuple

import regex
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine, table
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_DEEPEST = 24
_NOT_EMPHASIS = regex.compile(
    r"""(?<=[a-z])://(?:(?!\*\*)[^\s<>\[\]`\\])*(?<![\p{P}~])  # the rest of a bare URL
      | (?<=[A-Za-z0-9])\*(?=[A-Za-z0-9]) | (?<=\d)\*\*(?=\d)  # 2*3*4
      | __[a-z_]{1,30}__(?=\(|\.\w)                            # __init__.py""",
    regex.VERBOSE,
)


class Tangled(Exception):
    """Formatting this text would lose some of it, or cost far more than its length warrants."""


class Budget:
    """Counts work instead of timing it, so the same text always ends the same way."""

    def __init__(self, amount: int) -> None:
        self._left = amount

    def spend(self, amount: int) -> None:
        self._left -= amount
        if self._left < 0:
            raise Tangled


class Block(NamedTuple):
    """Inline tokens stay flat, unlike in markdown-it's own tree: emphasis can nest past any stack."""

    type: str
    token: Token
    children: list["Block"]


def parse(text: str) -> Block:
    path = [Block("root", Token("root", "", 0), [])]
    for token in _PARSER.parse(text, {"steps": Budget(20_000 + len(text) // 2)}):
        if token.nesting < 0:
            path.pop()
            continue
        block = Block(token.type.removesuffix("_open"), token, [])
        path[-1].children.append(block)
        if token.nesting > 0:
            path.append(block)
    return path[0]


def _count_block_step(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if state.level >= _DEEPEST:  # at its own limit, markdown-it skips the rest without a word
        raise Tangled
    state.env["steps"].spend(1)
    return False


def _keep_lookalikes_as_text(state: StateInline, silent: bool) -> bool:
    state.env["steps"].spend(1)
    if not (match := _NOT_EMPHASIS.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("text", "", 0).content = match[0]
    state.pos = match.end()
    return True


def _table_with_surplus_cells(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A row with more cells than the header, often from a `|` in code, keeps the rest in its last cell."""
    first = len(state.tokens)
    found = table(state, start, end, silent)
    cells: list[Token] = []
    for token in state.tokens[first:]:
        if token.type == "inline":
            cells.append(token)
        elif token.type == "tr_close" and cells[0].map:
            state.env["steps"].spend(len(cells))
            written = escapedSplit(getLine(state, cells[0].map[0]).strip().removeprefix("|"))
            if "".join(written[len(cells) :]).strip():
                cells[-1].content = "|".join(written[len(cells) - 1 :]).removesuffix("|").strip()
            cells = []
    return found


class _Parser(MarkdownIt):
    """Leaves every address as it was written; which ones become links is decided later."""

    def validateLink(self, url: str) -> bool:  # noqa: N802
        return True

    def normalizeLink(self, url: str) -> str:  # noqa: N802
        return url

    def normalizeLinkText(self, link: str) -> str:  # noqa: N802
        return link


_PARSER = _Parser("commonmark", {"html": False, "maxNesting": _DEEPEST + 3})
# References stay as written, like footnotes: parsed, a definition that nothing cites would vanish.
_PARSER.enable(["table", "strikethrough"]).disable("reference")
_PARSER.block.ruler.at("table", _table_with_surplus_cells, {"alt": ["paragraph"]})
_PARSER.block.ruler.before("table", "steps", _count_block_step, {"alt": ["paragraph", "blockquote", "list"]})
_PARSER.inline.ruler.before("text", "lookalikes", _keep_lookalikes_as_text)
parse("warm")  # the rule chains are compiled on first use, which is not safe in two threads at once
