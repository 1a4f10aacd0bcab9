"""Gives a long text in parts that fit a skill's output."""

from collections.abc import Iterator

from agent_core.skills.protocol import SkillError

ROOM_FOR_NOTES = 300
BREAKS = ("\n", " ", '"', ",")


def part_of(text: str, number: int, max_output_chars: int) -> str:
    parts = list(_split(text, max_output_chars))
    if number > len(parts):
        raise SkillError(f"There is no part {number}: the last is {len(parts)}.")
    if len(parts) == 1:
        return text
    more = f" Ask for part={number + 1} to go on." if number < len(parts) else ""
    return f"{parts[number - 1]}\n[Part {number} of {len(parts)}.{more}]"


def beginning_of(text: str, max_output_chars: int) -> str:
    first = next(_split(text, max_output_chars))
    return text if first == text else f"{first}\n[{len(text) - len(first)} more characters cut]"


def _split(text: str, max_output_chars: int) -> Iterator[str]:
    """Between words where it can, since the halves of a secret would pass redaction."""
    start, size = 0, max(max_output_chars - ROOM_FOR_NOTES, max_output_chars // 2)
    while len(text) - start > size:
        breaks = (text.rfind(mark, start + size // 2, start + size) + 1 for mark in BREAKS)
        end = next(filter(None, breaks), start + size)
        yield text[start:end]
        start = end
    yield text[start:]
