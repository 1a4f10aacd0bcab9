"""Does a `glob` or a `grep`, as a program under a warden: a pattern can take any time and memory.

It is run as `workspace.searcher`, with relative imports, so that it starts without the rest of Laneway.
"""

import json
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from .globs import find
from .texts import decode, lines_of
from .tree import Place, Tree, Unfit

MAX_LINE_CHARS = 300


def glob(start: Place, path: str, names: str) -> Iterator[str]:
    for parts, _, status in find(start, names):
        yield f"{PurePosixPath(path, *parts)}{'/' if stat.S_ISDIR(status.st_mode) else ''}"


def grep(start: Place, path: str, names: str, pattern: str, max_bytes: int) -> Iterator[str]:
    expression = re.compile(pattern)
    if not (status := start.status()) or not stat.S_ISDIR(status.st_mode):
        yield from _matches(expression, path, start.read(max_bytes))
        return
    too_large = 0
    for parts, place, status in find(start, names if "/" in names else f"**/{names}"):
        too_large += status.st_size > max_bytes
        with suppress(Unfit, OSError):
            yield from _matches(expression, str(PurePosixPath(path, *parts)), place.read(max_bytes))
    if too_large:
        yield f"[Files over {max_bytes} bytes were not searched: {too_large}.]"


def _matches(expression: re.Pattern[str], path: str, data: bytes) -> Iterator[str]:
    for number, whole in enumerate(lines_of(decode(data)), 1):
        if found := expression.search(line := whole.removesuffix("\n")):
            start = max(0, min(found.start() - MAX_LINE_CHARS // 3, len(line) - MAX_LINE_CHARS))
            end = start + MAX_LINE_CHARS
            # No text or path holds a NUL, so `search` finds the cuts by them.
            yield f"{path}:{number}:{'…' * (start > 0)}\0{line[start:end]}\0{'…' * (end < len(line))}"


def main(top: str, alias: str, path: str, names: str, pattern: str | None, max_bytes: int, room: int) -> None:
    with Tree(top, alias).locate(path) as start:
        lines = glob(start, path, names) if pattern is None else grep(start, path, names, pattern, max_bytes)
        for line in lines:
            data = f"{line}\n".encode(errors="replace")
            if (room := room - len(data)) < 0:
                sys.stdout.buffer.write(b"[There are more. Narrow the search.]")
                return
            sys.stdout.buffer.write(data)


if __name__ == "__main__":
    try:
        main(**json.loads(sys.argv[1]))
    except (re.error, OverflowError, RecursionError) as error:
        sys.exit(f"The pattern is not a valid regular expression: {error}")
    except MemoryError:
        sys.exit("The pattern needs too much memory")
    except (Unfit, OSError) as error:
        sys.exit(error.strerror if isinstance(error, OSError) else str(error))
