"""Markdown as a tree of a few known elements, for a page that builds each of them itself."""

from markdown_it.token import Token

from gateway.channels.markup.elements import MarkdownBlock, MarkdownElement
from gateway.channels.markup.inline import LINKABLE, with_images_as_links
from gateway.channels.markup.parser import Block, Tangled, parse

_DEEPEST_INLINE = 12


def as_blocks(text: str) -> list[MarkdownBlock]:
    """Text that is too tangled comes back as it is, in one element with the tag `plain`."""
    try:
        return [MarkdownBlock((each.token.map or [0])[0], _element(each)) for each in parse(text).children]
    except Tangled:
        return [MarkdownBlock(0, MarkdownElement("plain", [text]))]


def _element(block: Block) -> MarkdownElement:
    token = block.token
    if block.type in ("fence", "code_block"):
        return MarkdownElement("pre", [token.content.removesuffix("\n")])
    children: list[MarkdownElement | str] = []
    for child in block.children:
        children += _inline(child.token.children or []) if child.type == "inline" else [_element(child)]
    value = str(token.attrs.get("start", token.attrs.get("style", ""))).removeprefix("text-align:")
    return MarkdownElement(token.tag, children, value or None)


def _inline(tokens: list[Token]) -> list[MarkdownElement | str]:
    path = [MarkdownElement("")]
    for token in with_images_as_links(tokens):
        if token.nesting > 0:
            if len(path) > _DEEPEST_INLINE:
                raise Tangled
            path.append(MarkdownElement(token.tag, value=str(token.attrs.get("href", "")) or None))
        elif token.nesting < 0:
            closed = path.pop()
            path[-1].children += _link(closed) if closed.tag == "a" else [closed]
        elif token.type == "code_inline":
            path[-1].children.append(MarkdownElement("code", [token.content]))
        elif token.tag == "br":
            path[-1].children.append(MarkdownElement("br"))
        elif token.content:
            path[-1].children.append(token.content)
    return path[0].children


def _link(link: MarkdownElement) -> list[MarkdownElement | str]:
    """An address that may not be a link is spelled out."""
    address = link.value or ""
    link.children = link.children or [address]
    if LINKABLE.match(address):
        return [link]
    return link.children if not address or link.children == [address] else [*link.children, f" ({address})"]
