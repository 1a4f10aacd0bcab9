"""The tags that Telegram's HTML and a mail's have in common."""

from gateway.channels.markup.dialect import Dialect


class Html(Dialect):
    def bold(self, inner: str) -> str:
        return f"<b>{inner}</b>"

    def italic(self, inner: str) -> str:
        return f"<i>{inner}</i>"

    def strike(self, inner: str) -> str:
        return f"<s>{inner}</s>"
