"""The HTML of a mail. It has no images, and no styles but inline ones."""

import html
import re

from gateway.channels.markup.tags import Html


class MailHtml(Html):
    def escape(self, text: str) -> str:
        return html.escape(text)

    def code(self, text: str) -> str:
        return f"<code>{html.escape(text)}</code>"

    def code_block(self, text: str, language: str) -> str:
        # Spelled so that `finish` leaves its lines alone.
        return "<pre>{}</pre>".format(html.escape(text).replace("\n", "&#10;"))

    def link(self, inner: str, url: str) -> str:
        return f'<a href="{html.escape(url)}">{inner}</a>'

    def quote(self, inner: str) -> str:
        return (
            f'<blockquote style="margin:0;padding-left:1em;border-left:2px solid #ccc">{inner}</blockquote>'
        )

    def finish(self, inner: str) -> str:
        # A block ends its line by itself, and Outlook ignores `white-space`.
        inner = re.sub(r"(</pre>|</blockquote>)\n", r"\1", inner)
        return re.sub(r"\n( *)", lambda indent: "<br>\n" + "&nbsp;" * len(indent[1]), inner)


# Room for the longest reply in one mail, however much of it must be escaped.
HTML = MailHtml(limit=2_000_000)
