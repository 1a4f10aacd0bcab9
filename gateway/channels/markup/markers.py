"""Formatting by markers, as on WhatsApp and Slack, which is always on and has no escape character.

Whether a `*` formats depends on the rest of its line. So the markers that we mean, and those inside code, are
written as control characters, which no text contains, until `finish` has disarmed all the others.
"""

import re

from gateway.channels.markup.dialect import Dialect

_STYLES = "\x01\x02\x03"
_BOLD, _ITALIC, _STRIKE = _STYLES[0], _STYLES[1], _STYLES[2]
_SHIELD = str.maketrans("*_~`>-", "\x11\x12\x13\x14\x15\x16")
_REVEAL = str.maketrans("\x01\x02\x03\x11\x12\x13\x14\x15\x16", "*_~*_~`>-")
_LOOKALIKES = {"*": "\u2217", "_": "\uff3f", "~": "\u223c", "`": "\u2035"}
_JOINER = "\u2060"

_URL = re.compile(r"(https?://[^\s/]+/\S*)")
_LINE_MARKER = re.compile(r"^((?:\x15 )?[ \t]*)(?=[>*-] )", re.MULTILINE)
# Inside a word or between spaces, a marker is only a character.
_LIVE_MARKER = re.compile(r"`|(?!(?<=[^\W_]).[^\W_]|(?<= ). )[*_~]")
_OPENER = re.compile(r"(?<![^\W_])[*_~](?=\S)|`")
_CLOSER = re.compile(r"(?<=\S)[*_~](?![^\W_])|`")


class Markers(Dialect):
    def defuse(self, text: str) -> str:
        return _LINE_MARKER.sub(rf"\1{_JOINER}", "\n".join(map(_disarm, text.split("\n"))))

    def escape(self, text: str) -> str:
        return text

    def bold(self, inner: str) -> str:
        return _BOLD + inner + _BOLD

    def italic(self, inner: str) -> str:
        return _ITALIC + inner + _ITALIC

    def strike(self, inner: str) -> str:
        return _STRIKE + inner + _STRIKE

    def code(self, text: str) -> str:
        inner = text.strip()
        return text.replace(inner, f"`{inner.replace('`', _LOOKALIKES['`'])}`".translate(_SHIELD), 1)

    def code_block(self, text: str, language: str) -> str:
        code = re.sub(r"\A(?=`)|(?<=`)\Z|(?<=``)(?=`)", _JOINER, text)
        return f"```{code}```".translate(_SHIELD)

    def quote(self, inner: str) -> str:
        return "\n".join("> ".translate(_SHIELD) + line for line in inner.split("\n"))

    def finish(self, inner: str) -> str:
        for marker in _STYLES:
            inner = re.sub(f"{marker}(.*?){marker}", _unless_inside_a_word, inner)
        return self.defuse(inner).translate(_REVEAL)


def _unless_inside_a_word(span: re.Match[str]) -> str:
    """There the platform would show the markers instead of the style."""
    start, end = span.span()
    before = span.string[max(0, start - 5) : start].rstrip(_STYLES)[-1:]
    after = span.string[end : end + 5].lstrip(_STYLES)[:1]
    return span[1] if before.isalnum() or after.isalnum() else span[0]


def _disarm(line: str) -> str:
    """Swap the markers that could find a partner for lookalikes, or in a URL for their percent codes."""
    if not _LIVE_MARKER.search(line):
        return line
    shown = line.translate(_REVEAL)
    last_closer = {match[0]: match.start() for match in _CLOSER.finditer(shown)}
    paired = {match[0] for match in _OPENER.finditer(shown) if match.start() < last_closer.get(match[0], 0)}
    in_text = {marker: _LOOKALIKES[marker] for marker in paired}
    in_url = {marker: f"%{ord(marker):X}" for marker in paired}
    parts = enumerate(_URL.split(line))
    return "".join(_swap(part, in_url if index % 2 else in_text) for index, part in parts)


def _swap(text: str, swaps: dict[str, str]) -> str:
    return _LIVE_MARKER.sub(lambda match: swaps.get(match[0], match[0]), text)
