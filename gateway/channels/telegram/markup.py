"""Telegram's `parse_mode=HTML`."""

import html
import re

from gateway.channels.markup.tags import Html

# After a letter, as in an e-mail address, @ mentions nobody. What follows it is no guide: the name may be in
# the next span, or behind a character that Telegram strips.
_MENTION = re.compile(r"(?<![A-Za-z0-9_\xc0-\xd6\xd8-\xf6\xf8-\u024f])@(?![ \n])")
_URL = re.compile(r"(https?://[^\s/]+/\S*)")


class TelegramHtml(Html):
    def defuse(self, text: str) -> str:
        # An invisible joiner would break a URL, which has its own way to spell @.
        parts = enumerate(_URL.split(text))
        return "".join(_MENTION.sub("%40" if index % 2 else "@\u2060", part) for index, part in parts)

    def escape(self, text: str) -> str:
        return html.escape(self.defuse(text), quote=False)

    def code(self, text: str) -> str:
        return f"<code>{html.escape(text, quote=False)}</code>"

    def code_block(self, text: str, language: str) -> str:
        code = html.escape(text, quote=False)
        if language:
            return f'<pre><code class="language-{language}">{code}</code></pre>'
        return f"<pre>{code}</pre>"

    def link(self, inner: str, url: str) -> str:
        if url.lower().startswith("mailto:"):  # Telegram links an e-mail address only where it is spelled out
            return super().link(inner, url)
        return f'<a href="{html.escape(url, quote=False)}">{inner}</a>'

    def quote(self, inner: str) -> str:
        return f"<blockquote>{inner}</blockquote>"


HTML = TelegramHtml(limit=4096, max_spans=100)
