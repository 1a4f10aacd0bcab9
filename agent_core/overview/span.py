"""How far back activity goes. Apart, so that `laneway status --help` need not import the store."""

from enum import StrEnum, auto


class Span(StrEnum):
    HOUR = auto()
    DAY = auto()
    WEEK = auto()
