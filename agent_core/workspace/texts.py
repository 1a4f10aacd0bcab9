"""A text file as the model sees it, with LF and no BOM, and edits that keep the file's own form.

`searcher` imports this: standard library only.
"""

import codecs
import io
from collections.abc import Iterator

from .tree import Unfit

MAX_REPLACEMENTS = 10_000


def decode(data: bytes) -> str:
    try:
        if b"\0" not in data:
            return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        pass
    raise Unfit("It is not text saved as UTF-8")


def lines_of(text: str) -> Iterator[str]:
    return io.StringIO(_plain(text), newline="\n")


def page(text: str, offset: int, limit: int | None, max_chars: int) -> str:
    """Whole lines from `offset`, and where to go on if there are more."""
    shown: list[str] = []
    room, total = max_chars, 0
    for total, line in enumerate(lines_of(text), 1):
        if total < offset or room < 0 or len(shown) == limit:
            continue
        if (room := room - len(line)) >= 0:
            shown.append(line)
        elif not shown:
            shown.append(f"{line[:max_chars]}… [{-room} more characters in this line]\n")
    if not total:
        return "[The file is empty.]"
    if not shown:
        raise Unfit(f"It has only {total} lines")
    last = offset + len(shown) - 1
    more = f"[Lines {offset} to {last} of {total}. Go on with offset={last + 1}.]" if last < total else ""
    return "".join(shown) + more


def edited(data: bytes, old: str, new: str, every: bool, max_bytes: int) -> tuple[bytes, int]:
    """The new content, and the number of places. Line endings outside them stay as they are, if mixed too."""
    text = decode(data)
    plain, old, new = _plain(text), _plain(old), _plain(new)
    count = _count(plain, old, every)
    if 2 * text.count("\r\n") > text.count("\n"):
        new = new.replace("\n", "\r\n")
    if count * len(new) > max_bytes:
        raise Unfit(f"It would be larger than the limit of {max_bytes} bytes")
    kept, start = [], 0
    for between in plain.split(old):
        end = _advance(text, start, len(between))
        kept.append(text[start:end])
        start = _advance(text, end, len(old))
    return new.join(kept).encode("utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"), count


def _count(plain: str, old: str, every: bool) -> int:
    if not old or not (count := plain.count(old)):
        close = old.strip() and "".join(old.split()) in "".join(plain.split())
        but = " with those tabs, spaces and line breaks" if close else ""
        raise Unfit(f"old_text is not in it{but}. Read the file, and copy the text exactly")
    if not every and plain.find(old, plain.find(old) + 1) >= 0:
        raise Unfit("old_text is in it more than once. Give more of the text around it, or set replace_all")
    if count > MAX_REPLACEMENTS:
        raise Unfit(f"old_text is in it more than the limit of {MAX_REPLACEMENTS} times")
    return count


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n")


def _advance(text: str, start: int, length: int) -> int:
    """The position `length` characters after `start`, where CRLF counts as one."""
    while length:
        # Each pair that begins in the stretch just passed is worth one more step.
        start, length = start + length, text.count("\r\n", start, start + length + 1)
    return start
