"""Finds known secrets in text, in the encodings that programs usually give them."""

import base64
import html
import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from string import ascii_letters, digits
from urllib.parse import quote, quote_plus

Span = tuple[int, int]
# Shorter values are placeholders such as "ollama", and masking them would garble ordinary text.
MIN_SECRET_LENGTH = 8
MIN_LINE_LENGTH = 12
WORD_BYTES = 8
LINE_BREAKS = ("\\n", "\\r", "\n", "\r")
LINE_BREAK = re.compile(f"({'|'.join(map(re.escape, LINE_BREAKS))})")
# Turns base64's alphabets into `a`, and the start of a line break into a newline.
OUTLINE = bytes.maketrans(f"{ascii_letters}{digits}+/-_\r\\".encode(), b"a" * 66 + b"\n\n")
WRAPPED_LINE = b"a" * 32 + b"\n"


class KnownSecrets:
    def __init__(self, secrets: Iterable[str]) -> None:
        wholes = {form for secret in secrets for form in _forms(secret) if len(form) >= MIN_SECRET_LENGTH}
        encoded = {spelling for whole in wholes for spelling in _encoded(whole)}
        # `grep` and `cat -n` show the lines of a value apart.
        lines = {line.strip() for whole in wholes for line in whole.splitlines()}
        parts = {line for line in lines if len(line) >= MIN_LINE_LENGTH and not line.startswith("-----")}
        self._plain = _Needles({each for text in wholes | parts | encoded for each in _escaped(text)})
        self._wrappable = _Needles(encoded)

    def spans(self, text: str) -> Iterator[Span]:
        data = _to_bytes(text)
        yield from self._plain.spans(text, data)
        if WRAPPED_LINE in data.translate(OUTLINE):
            yield from self._wrapped_spans(text)

    def _wrapped_spans(self, text: str) -> Iterator[Span]:
        """`base64` and `xxd -p` break their output into lines."""
        joined = text
        for line_break in LINE_BREAKS:
            joined = joined.replace(line_break, "")
        if not any(self._wrappable.spans(joined, _to_bytes(joined))):
            return
        pieces = LINE_BREAK.split(text)
        lines = pieces[::2]
        ends = list(accumulate(map(len, lines)))
        removed = [0, *accumulate(map(len, pieces[1::2]))]
        joined = "".join(lines)
        for start, end in self._wrappable.spans(joined, _to_bytes(joined)):
            yield start + removed[bisect_right(ends, start)], end + removed[bisect_right(ends, end - 1)]


class _Needles:
    """Searches in a time that hardly grows with the number of needles.

    Wherever a needle of 15 bytes or more lies, it covers one of the text's aligned 8-byte words. So one
    pass over those words, which runs in C, rules out nearly all needles.
    """

    def __init__(self, needles: Iterable[str]) -> None:
        self._short: list[str] = []
        self._by_word: dict[int, list[str]] = defaultdict(list)
        for needle in needles:
            data = _to_bytes(needle)
            # From the middle, since keys of one kind start alike.
            if (first := (len(data) + 1) // 2 - WORD_BYTES) < 0:
                self._short.append(needle)
                continue
            for start in range(first, first + WORD_BYTES):
                self._by_word[_words(data[start : start + WORD_BYTES])[0]].append(needle)
        self._words = frozenset(self._by_word)

    def spans(self, text: str, data: bytes) -> Iterator[Span]:
        words = self._words.intersection(_words(data))
        for needle in {needle for word in words for needle in self._by_word[word]}.union(self._short):
            end = 0
            while (start := text.find(needle, end)) >= 0:
                end = start + len(needle)
                yield start, end


def _to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _words(data: bytes) -> memoryview:
    return memoryview(data)[: len(data) - len(data) % WORD_BYTES].cast("Q")


def _forms(secret: str) -> set[str]:
    unix = secret.strip().replace("\r\n", "\n")
    return {secret, unix, unix.replace("\n", "\r\n")}


def _encoded(text: str) -> Iterator[str]:
    data = _to_bytes(text)
    yield from (data.hex(), data.hex().upper())
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        yield encode(data).decode()
        # Inside longer data: the characters that depend on nothing before or after it.
        for before in range(3):
            yield encode(bytes(before) + data).decode()[(before * 8 + 5) // 6 : (before + len(data)) * 8 // 6]


def _escaped(text: str) -> set[str]:
    if text.isascii() and text.isalnum():
        return {text}
    data = _to_bytes(text)
    in_urls = {quote_plus(data), *(quote(data, safe) for safe in ("", "/", "!*'()"))}
    in_urls |= {re.sub("%..", lambda escape: escape[0].lower(), each) for each in in_urls}
    in_json = _in_json(text)
    # A log line may hold JSON that holds the secret.
    return {text, html.escape(text), *in_urls, *in_json, *(twice for s in in_json for twice in _in_json(s))}


def _in_json(text: str) -> set[str]:
    in_ascii = json.dumps(text)[1:-1]
    return {in_ascii, in_ascii.replace("/", "\\/"), json.dumps(text, ensure_ascii=False)[1:-1]}
