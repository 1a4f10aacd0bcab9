"""The shape of parsed Markdown, apart from the parser, which is slow to import."""

from dataclasses import dataclass, field


@dataclass
class MarkdownElement:
    """`value` is a link's address, a list's first number, or a cell's alignment."""

    tag: str
    children: list["MarkdownElement | str"] = field(default_factory=list)
    value: str | None = None


@dataclass(frozen=True)
class MarkdownBlock:
    """It begins at `line`, counted from 0, and no earlier text has a bearing on it."""

    line: int
    element: MarkdownElement
