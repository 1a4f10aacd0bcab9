"""Formatted text as a flat list of runs, which can be cut anywhere and leave nothing open."""

from typing import Literal, NamedTuple

import regex

from agent_core.text import well_formed

_LINE_END = regex.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
_CONTROL = regex.compile(r"[^\P{Cc}\t\n]")
_VISIBLE = regex.compile(r"[^\s\p{Default_Ignorable_Code_Point}\u2800]")
GRAPHEME = regex.compile(r"\X")


class Mark(NamedTuple):
    kind: Literal["quote", "link", "bold", "italic", "strike", "code", "code_block"]
    detail: str = ""  # a link's address, a block's language, or what tells a quote from its neighbour


class Run(NamedTuple):
    text: str
    marks: tuple[Mark, ...] = ()  # outermost first


def text_of(runs: list[Run]) -> str:
    return "".join(run.text for run in runs)


def printable(text: str) -> str:
    return _CONTROL.sub("", _LINE_END.sub("\n", well_formed(text)))


def is_blank(text: str) -> bool:
    """Platforms refuse a message of zero-width characters as they do an empty one."""
    return not _VISIBLE.search(text)


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
