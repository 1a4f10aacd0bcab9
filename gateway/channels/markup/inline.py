"""The runs of one paragraph, heading or table cell."""

from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote

import regex
from markdown_it.token import Token

from gateway.channels.markup.runs import Mark, Run, is_blank, printable, text_of

BOLD = Mark("bold")
_STYLES = {"strong": BOLD, "em": Mark("italic"), "s": Mark("strike")}
LINKABLE = regex.compile(r"https?://\w|mailto:\w", regex.IGNORECASE | regex.ASCII)
_UNSAFE_IN_URL = regex.compile(r"""[\s<>"`|\\]""")


def inline_runs(tokens: list[Token], longest_url: int, *, bold: bool = False) -> list[Run]:
    runs: list[Run] = []
    styles = Counter([BOLD] if bold else [])
    links: list[tuple[Token, int]] = []
    for token in with_images_as_links(tokens):
        if token.tag in _STYLES:
            styles += Counter({_STYLES[token.tag]: token.nesting})
        elif token.markup == "autolink":
            continue  # its text is its address, which the platform links by itself
        elif token.type == "link_open":
            links.append((token, len(runs)))
        elif token.type == "link_close":
            opening, start = links.pop()
            runs[start:] = _link(runs[start:], opening, 0 if links else longest_url)
        elif token.type == "code_inline" and not links:
            runs.append(Run(token.content, (Mark("code"),)))
        else:
            runs.append(Run("\n" if token.tag == "br" else printable(token.content), tuple(styles)))
    return runs


def with_images_as_links(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.type == "image":
            yield Token("link_open", "a", 1, attrs={**token.attrs, "href": token.attrs["src"]})
            yield from with_images_as_links(token.children or [])
            yield Token("link_close", "a", -1)
        else:
            yield token


def _link(label: list[Run], opening: Token, longest_url: int) -> list[Run]:
    """An address that may not or cannot be a link is spelled out."""
    written = printable(str(opening.attrs["href"]))
    url = _UNSAFE_IN_URL.sub(lambda match: quote(match[0]), written)
    if is_blank(text_of(label)):
        runs = [Run(url)]
    elif LINKABLE.match(url) and len(url.encode()) + 4 * url.count("&") <= longest_url:
        runs = [Run(run.text, (Mark("link", url), *run.marks)) for run in label]
    else:
        runs = label if written in ("", text_of(label)) else [*label, Run(f" ({url})")]
    title = printable(str(opening.attrs.get("title", "")))
    return [*runs, Run(f" ({title})")] if title else runs
