"""Server-sent events, from network reads that may split any line or character."""

from collections.abc import AsyncIterable, AsyncIterator


async def event_data(reads: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    data: list[bytes] = []
    async for lines in _lines(reads):
        for line in lines:
            if line.startswith(b"data:"):
                data.append(line[5:].strip())
            elif not line.strip() and data:
                yield b"\n".join(data)
                data = []


async def _lines(reads: AsyncIterable[bytes]) -> AsyncIterator[list[bytes]]:
    unfinished = bytearray()
    async for read in reads:
        *lines, rest = read.split(b"\n")
        if lines:
            lines[0] = bytes(unfinished) + lines[0]
            unfinished.clear()
            yield lines
        unfinished += rest
    # Some servers end without the last event's blank line.
    yield [bytes(unfinished), b""]
