"""Finds paths by pattern. `searcher` imports this: standard library only."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from .tree import Parts, Place, Unfit, walk

MAX_CHOICES = 64
MAGIC = re.compile(r"[*?\[{]")
CHOICE = re.compile(r"\{([^{}]*)\}")


def split_start(pattern: str) -> tuple[str, str]:
    """The folder that a pattern names outright, and the rest."""
    parts = PurePosixPath(pattern).parts
    fixed = next((index for index, part in enumerate(parts) if MAGIC.search(part)), len(parts) - 1)
    return str(PurePosixPath(*parts[:fixed])), "/".join(parts[fixed:])


def find(start: Place, pattern: str) -> Iterator[tuple[Parts, Place, os.stat_result]]:
    patterns = [PurePosixPath(choice).parts for choice in _choices(pattern)]

    def enter(parts: Parts) -> bool:
        return parts[-1] != ".git" and any(
            step < len(each) for each in patterns for step in _steps_reached(each, parts)
        )

    for parts, place, status in walk(start, enter):
        if any(len(each) in _steps_reached(each, parts) for each in patterns):
            yield parts, place, status


def _choices(pattern: str) -> list[str]:
    choices = [pattern]
    while index := next((place for place, each in enumerate(choices, 1) if CHOICE.search(each)), 0):
        before, options, after = CHOICE.split(choices.pop(index - 1), maxsplit=1)
        choices += [before + option + after for option in options.split(",")]
        if len(choices) > MAX_CHOICES:
            raise Unfit(f"Its braces make more than {MAX_CHOICES} patterns")
    return choices


def _steps_reached(pattern: Parts, parts: Parts) -> set[int]:
    """How many of the pattern's parts these names can use up."""
    steps = _past_stars(pattern, {0})
    for name in parts:
        matching = {step for step in steps if step < len(pattern) and fnmatchcase(name, pattern[step])}
        steps = _past_stars(pattern, {step + (pattern[step] != "**") for step in matching})
    return steps


def _past_stars(pattern: Parts, steps: set[int]) -> set[int]:
    for step, part in enumerate(pattern):
        if part == "**" and step in steps:
            steps.add(step + 1)
    return steps
