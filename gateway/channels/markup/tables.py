"""Tables for a phone's screen: a monospace grid when it fits, or else one record a row."""

from collections.abc import Iterator
from unicodedata import east_asian_width

from gateway.channels.markup.runs import GRAPHEME, Run, text_of

Row = list[list[Run]]

_WIDEST_GRID = 34


def as_grid(rows: list[Row], right_aligned: list[bool]) -> str | None:
    """None if the grid would wrap, or lose what a link or a strike says."""
    marks = {mark.kind for row in rows for cell in row for run in cell for mark in run.marks}
    texts = [[text_of(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*texts, strict=True)]
    if marks & {"link", "strike"} or sum(widths) + 2 * (len(widths) - 1) > _WIDEST_GRID:
        return None
    texts.insert(1, ["-" * width for width in widths])
    return "\n".join("  ".join(map(_pad, row, widths, right_aligned)).rstrip() for row in texts)


def as_records(rows: list[Row]) -> Iterator[list[Run]]:
    header, *body = rows
    for row in body or [[[] for _ in header]]:
        record: list[Run] = []
        for name, value in zip(header, row, strict=True):
            colon = ": " if text_of(name) else ""
            record += [*name, Run(colon if text_of(value) else colon.strip()), *value, Run("\n")]
        yield record[:-1]


def _width(text: str) -> int:
    if len(text) > 10 * _WIDEST_GRID or text.isascii():
        return len(text)
    return sum(2 if east_asian_width(g[0]) in "WF" or "\ufe0f" in g else 1 for g in GRAPHEME.findall(text))


def _pad(text: str, width: int, right_aligned: bool) -> str:
    padding = " " * (width - _width(text))
    return padding + text if right_aligned else text + padding
