"""Writes the runs of one message in a dialect."""

from itertools import groupby

from gateway.channels.markup.dialect import Dialect
from gateway.channels.markup.runs import Mark, Run, text_of


class Writer:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self.spans = 0

    def write(self, runs: list[Run], depth: int = 0) -> str:
        parts = []
        for marks, grouped in groupby(runs, lambda run: run.marks[depth : depth + 1]):
            group = list(grouped)
            text = text_of(group)
            if marks and text.strip():
                parts.append(self._span(marks[0], group, depth + 1))
            else:
                parts.append(self._dialect.escape(text))
        return "".join(parts)

    def _span(self, mark: Mark, runs: list[Run], depth: int) -> str:
        dialect = self._dialect
        if mark.kind in ("bold", "italic", "strike"):
            return "\n".join(self._style(mark, line) for line in self.write(runs, depth).split("\n"))
        self.spans += 1
        match mark.kind:
            case "code":
                return dialect.code(text_of(runs))
            case "code_block":
                return dialect.code_block(text_of(runs), mark.detail)
            case "link":
                return dialect.link(self.write(runs, depth), mark.detail)
            case _:
                return dialect.quote(self.write(runs, depth))

    def _style(self, mark: Mark, line: str) -> str:
        """Markers such as `*` work only within a line, and only when they touch a word."""
        if not (inner := line.strip()):
            return line
        self.spans += 1
        return line.replace(inner, getattr(self._dialect, mark.kind)(inner), 1)
