"""Discord's Markdown, which is always on. Mentions are switched off for each message as it is sent."""

import re
from urllib.parse import quote

from gateway.channels.markup.dialect import Dialect

# Until `finish`, the stars that we mean are control characters, which no text contains.
_BOLD, _ITALIC = "\x01", "\x02"
_STARS = str.maketrans({_BOLD: "**", _ITALIC: "*"})
_GAP = "\u200b"

_URL = re.compile(r"""https?://[^\s<>"`|\\]+""")
_URL_MARKUP = re.compile(r"[*\[\]]|~(?=~)|(?<=~)~")
# An underscore inside a word is only a character.
_MARKER = re.compile(r"[\\*~`|\[\]<]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])")
_LINE_MARKER = re.compile(r"^([ \t]*)(?=[#>+-])|^([ \t]*[0-9]+)(?=\.(?:\s|$))", re.MULTILINE)


class DiscordMarkdown(Dialect):
    def escape(self, text: str) -> str:
        parts, start = [], 0
        for match in _URL.finditer(text):
            url = match[0].rstrip(".,:;!?'*_~]" if "(" in match[0] else ".,:;!?'*_~])")
            if not url.endswith("//"):
                # A backslash would become part of the address, and the brackets say where that ends.
                parts += [_MARKER.sub(r"\\\g<0>", text[start : match.start()]), f"<{_inert(url)}>"]
                start = match.start() + len(url)
        return _LINE_MARKER.sub(r"\g<0>\\", "".join([*parts, _MARKER.sub(r"\\\g<0>", text[start:])]))

    def bold(self, inner: str) -> str:
        return _BOLD + inner + _BOLD

    def italic(self, inner: str) -> str:
        return _ITALIC + inner + _ITALIC

    def strike(self, inner: str) -> str:
        return f"~~{inner}~~"

    def code(self, text: str) -> str:
        return f"`` {_apart(text)} ``" if "`" in text else f"`{text}`"

    def code_block(self, text: str, language: str) -> str:
        return f"```{language}\n{_apart(text) if '```' in text else text}\n```"

    def link(self, inner: str, url: str) -> str:
        # Discord links neither to mail nor from a label that looks like an address.
        if not url.startswith("http") or "://" in inner:
            return super().link(inner, url)
        return f"[{inner}](<{_inert(url).replace('(', '%28').replace(')', '%29')}>)"

    def finish(self, inner: str) -> str:
        # Stars that touch would be read as one marker.
        return re.sub("(?<=[\x01\x02])(?=[\x01\x02])", _GAP, inner).translate(_STARS)


def _inert(url: str) -> str:
    """A marker in an address would end the span around it."""
    return _URL_MARKUP.sub(lambda match: "%7E" if match[0] == "~" else quote(match[0]), url)


def _apart(code: str) -> str:
    return re.sub("`(?=`)", f"`{_GAP}", code)


MARKDOWN = DiscordMarkdown(limit=2000)
