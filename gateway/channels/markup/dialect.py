"""How one platform spells formatting."""

from dataclasses import dataclass

from gateway.channels.markup.runs import utf16_length


@dataclass(frozen=True)
class Dialect:
    """Readable plain text. A platform subclasses it and overrides what it has markup for.

    The two limits are given to the constructor, as in `Discord(limit=2000)`.

    The methods are called on the parts of one message, innermost first, and many times while a cut is
    sought, so they keep no state. An argument named `text` is raw; one named `inner` is in markup already.
    Neither is blank, and neither holds control characters other than tabs and newlines.

    Nesting is always quote, link, then bold, italic and strike in any order, each at most once. Inline code
    stands alone or in a quote, and a code block stands alone.
    """

    limit: int = 4096
    """The longest message by `length`, markup included."""

    max_spans: int | None = None
    """How many formatted spans take effect in one message."""

    def length(self, text: str) -> int:
        """In the unit of `limit`, and never less than the text's UTF-16 units."""
        return utf16_length(text)

    def defuse(self, text: str) -> str:
        """Disarm whatever the platform acts on even in a message without markup, such as mentions."""
        return text

    def escape(self, text: str) -> str:
        """Make a piece of text, which may be blank, read as itself amid markup."""
        return self.defuse(text)

    def bold(self, inner: str) -> str:
        """Here, as in `italic` and `strike`, `inner` is one line with no space at either end."""
        return inner

    def italic(self, inner: str) -> str:
        return inner

    def strike(self, inner: str) -> str:
        return inner

    def code(self, text: str) -> str:
        return self.escape(text)

    def code_block(self, text: str, language: str) -> str:
        """`language` is empty, or a short name of letters, digits and `_+#.-`."""
        return self.escape(text)

    def link(self, inner: str, url: str) -> str:
        """`url` is raw, is http, https or mailto, and has no space, quote, backtick or any of `<>|\\`."""
        address = self.escape(url.removeprefix("mailto:"))
        return inner if inner == address else f"{inner} ({address})"

    def quote(self, inner: str) -> str:
        return "\n".join(f"> {line}" for line in inner.split("\n"))

    def finish(self, inner: str) -> str:
        """Have the last word on a whole message, for rules that depend on what stands next to what."""
        return inner
