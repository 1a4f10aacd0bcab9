"""Turns a model's Markdown into messages that a platform accepts."""

from dataclasses import dataclass

from gateway.channels.markup.dialect import Dialect
from gateway.channels.markup.runs import Run, is_blank, printable, text_of
from gateway.channels.markup.splitting import Splitter
from gateway.channels.markup.writer import Writer

_PLAIN = Dialect()
_ROOM_FOR_TAGS = 80


@dataclass(frozen=True)
class Chunk:
    text: str  # in the platform's markup
    plain: str  # the same content with no markup, equally unable to ping, for a resend when markup is refused


def render(text: str, dialect: Dialect, *, literal: bool = False, limit: int | None = None) -> list[Chunk]:
    """The same arguments always give the same chunks, so a delivery can resume at any of them.

    `literal` text is not Markdown: it is only escaped, defused and split.
    """
    room = dialect.limit if limit is None else limit
    text = printable(text)
    runs = [] if literal else _read_markdown(text, room)
    if is_blank(text_of(runs)):
        runs = [Run(text)]

    def plain(piece: list[Run]) -> str:
        return dialect.defuse(Writer(_PLAIN).write(piece))

    def fits(piece: list[Run]) -> bool:
        writer = Writer(dialect)
        return (
            dialect.length(dialect.finish(writer.write(piece))) <= room
            and (dialect.max_spans is None or writer.spans <= dialect.max_spans)
            and dialect.length(plain(piece)) <= room
        )

    pieces = Splitter(runs, room, fits).pieces()
    return [Chunk(dialect.finish(Writer(dialect).write(piece)), plain(piece)) for piece in pieces]


def _read_markdown(text: str, limit: int) -> list[Run]:
    from gateway.channels.markup.layout import lay_out  # markdown-it is slow to import

    # A link is repeated in every chunk that its label reaches, and must leave room for the label.
    return lay_out(text, longest_url=(limit - _ROOM_FOR_TAGS) // 3)
