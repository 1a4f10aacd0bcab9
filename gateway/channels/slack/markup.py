"""Slack's mrkdwn, in which only `<...>` can ping.

Our own links and quotes, and each `@` in code, are control characters until the rest has been defused.
"""

import html
import re

from gateway.channels.markup.markers import Markers

# The bar counts as a space, so that what looks for the end of an address stops there.
_OPEN, _BAR, _CLOSE, _AT = "\x05", "\x1c", "\x06", "\x07"
_REVEAL = str.maketrans(_OPEN + _BAR + _CLOSE + _AT, "<|>@")
# Bare, these ping only where Slack is asked to look for names. An edit's defaults differ, so take no chance.
_BROADCAST = re.compile(r"(?<![^\W_])(?<![/=])@(?=(?:here|channel|everyone)(?![^\W_]))", re.IGNORECASE)
# In finished mrkdwn: code and links, which are passed over, or else an address less the punctuation after it.
_BARE_ADDRESS = re.compile(
    r"(?s:```.*?```)|`[^`\n]*`|<[^>]*>"
    r"|(https?://(?:&amp;|\([\w%-]*\)|[^\s&<>|\"`()\u3000-\u303f\uff00-\uffef])+(?<![.,;:!?'*_~\]]))"
)


class Mrkdwn(Markers):
    def length(self, text: str) -> int:
        return len(text.encode())

    def defuse(self, text: str) -> str:
        return html.escape(_BROADCAST.sub("@\u2060", super().defuse(text)), quote=False)

    def code(self, text: str) -> str:
        return super().code(text.replace("@", _AT))

    def code_block(self, text: str, language: str) -> str:
        return super().code_block(text.replace("@", _AT), language)

    def link(self, inner: str, url: str) -> str:
        return _OPEN + url.replace("@", _AT) + _BAR + inner.replace("\n", " ") + _CLOSE

    def quote(self, inner: str) -> str:
        return "\n".join(f"{_CLOSE} {line}" for line in inner.split("\n"))

    def finish(self, inner: str) -> str:
        # What is left of `>` is in code.
        return super().finish(inner).replace(">", "&gt;").translate(_REVEAL)


def with_addresses_linked(mrkdwn: str) -> str:
    return _BARE_ADDRESS.sub(lambda found: f"<{found[1]}>" if found[1] else found[0], mrkdwn)


# An edit takes 4,000 bytes. The rest is room for the brackets around bare addresses, and a hint.
MRKDWN = Mrkdwn(limit=3900)
