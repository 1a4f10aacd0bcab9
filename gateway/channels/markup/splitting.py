"""Cuts runs into pieces that fit. A piece is measured as it would be sent, so no markup is guessed at."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate

import regex

from gateway.channels.markup.runs import GRAPHEME, Mark, Run, is_blank

_FULL_ENOUGH = 0.7
_BLANK_LINES = regex.compile(r"[ \t\n]*\n")
_SEAM = regex.compile(r"[ \t\n]*\n|[ \t]+(?![\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}])")
_SPACE = regex.compile(r"[ \t\n]|\Z")


class Splitter:
    def __init__(self, runs: list[Run], limit: int, fits: Callable[[list[Run]], bool]) -> None:
        self._runs = runs
        self._limit = limit
        self._fits = fits
        self._stride = limit  # the first guess at a piece's length: a little over the last one's
        self._offsets = [0, *accumulate(len(run.text) for run in runs)]
        self._text = "".join(map(_outline, runs))

    def pieces(self) -> Iterator[list[Run]]:
        start = self._skip(_BLANK_LINES, 0)
        while start < len(self._text):
            end, piece = self._next_piece(start)
            if not is_blank(self._text[start:end]):
                yield piece
            start = self._skip(_SEAM, end)

    def _skip(self, pattern: regex.Pattern[str], start: int) -> int:
        return match.end() if (match := pattern.match(self._text, start)) else start

    def _next_piece(self, start: int) -> tuple[int, list[Run]]:
        for marked in (True, False):  # under a tiny limit, the markup alone may be too long
            ceiling = min(start + self._limit, len(self._text))
            while (reach := self._reach(start, ceiling, marked)) > start:
                end = self._best_cut(start, reach)
                piece = self._slice(start, end, marked)
                if self._fits(piece):
                    return end, piece
                ceiling = end - 1  # less text can need more escaping
        raise ValueError(f"A limit of {self._limit} leaves no room for one character.")

    def _reach(self, start: int, ceiling: int, marked: bool) -> int:
        """How far a piece can go, to within a few percent."""
        low, high = start, min(start + self._stride, ceiling)
        while self._fits(self._slice(start, high, marked)):
            if high == ceiling:
                return ceiling
            low, high = high, min(2 * high - start, ceiling)
        while high - low > 1 + (low - start) // 32:
            middle = (low + high) // 2
            low, high = (middle, high) if self._fits(self._slice(start, middle, marked)) else (low, middle)
        self._stride = 1 + (low - start) * 9 // 8
        return low

    def _best_cut(self, start: int, reach: int) -> int:
        if reach == len(self._text):
            return reach
        room, window = reach - start, self._text[start : reach + 2]
        for seam in ("\n\n", "\n"):
            cut = room + len(seam)
            while (cut := window.rfind(seam, 0, cut)) >= room * _FULL_ENOUGH:
                if not self._ends_in_heading(start, start + cut):
                    return start + cut
        cut = max(window.rfind(space, 0, room + 1) for space in " \t\n")
        # A long word, such as a URL, moves whole to the next piece if it has a chance of fitting there.
        if cut > 0 and (cut >= room * _FULL_ENOUGH or self._word_length(start + cut + 1) < room):
            return start + cut
        graphemes = GRAPHEME.findall(window[: room + 1])
        return reach + 1 - len(graphemes[-1]) if len(graphemes) > 1 else reach

    def _ends_in_heading(self, start: int, end: int) -> bool:
        """A heading is laid out as a bold line."""
        line_start = start + self._text[start:end].rstrip().rfind("\n") + 1
        return all(Mark("bold") in run.marks for run in self._slice(line_start, end, True))

    def _word_length(self, start: int) -> int:
        match = _SPACE.search(self._text, start, start + self._limit)
        return match.start() - start if match else self._limit

    def _slice(self, start: int, end: int, marked: bool) -> list[Run]:
        end = start + len(self._text[start:end].rstrip(" \t\n"))
        first, last = bisect_right(self._offsets, start) - 1, bisect_left(self._offsets, end)
        return [
            Run(run.text[max(0, start - offset) : end - offset], run.marks if marked else ())
            for run, offset in zip(self._runs[first:last], self._offsets[first:last], strict=True)
        ]


def _outline(run: Run) -> str:
    """The run's text, at the same length, without letting a blank line in code pass for a block's end."""
    in_code = run.marks and run.marks[0].kind == "code_block"
    return regex.sub(r"\n(?=\n)", "\t", run.text) if in_code else run.text
