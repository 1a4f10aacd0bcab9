"""How Telegram reads a text: its HTML dialect, and the entities that it finds unasked.

As on Telegram, a bare `>` or `&` and an unknown `&name;` are shown as they are; a bare `<` is an error.
"""

import re

MAX_ENTITIES = 100
TAGS = {"b": "bold", "strong": "bold", "i": "italic", "em": "italic", "u": "underline", "ins": "underline"}
TAGS |= {"s": "strikethrough", "strike": "strikethrough", "del": "strikethrough", "a": "text_link"}
TAGS |= {"code": "code", "pre": "pre", "blockquote": "blockquote", "span": "spoiler", "tg-spoiler": "spoiler"}
NAMED = {"lt": "<", "gt": ">", "amp": "&", "quot": '"'}
REFERENCE = re.compile(r"&(?:(lt|gt|amp|quot)(?![a-zA-Z])|#(\d{1,7})(?!\d)|#x([0-9a-fA-F]{1,6}));?")
TOKEN = re.compile(r"<(/?)([^\s>]*)((?:\"[^\"]*\"|'[^']*'|[^>])*)(>?)|[^<]+")
ATTRIBUTE = re.compile(r"\s*([^\s=]+)(?:\s*=\s*(?:\"([^\"]*)\"|'([^']*)'|([a-zA-Z0-9.-]+)(?!\S)))?")
LINK = re.compile(r"(?:tg|ton)://\S+|(?:https?://)?[\w.-]+\.\w+(?::\d+)?(?:[/?#].*)?", re.I)
FOUND = re.compile(
    r"(?P<url>\bhttps?://[\w-]+\.[^\s<>]*[^\s<>.,:;!?)])"
    r"|(?P<bot_command>(?<![\w/<>])/[a-zA-Z0-9_]{1,64}(?:@[a-zA-Z0-9_]{3,32})?(?![\w/<>]))"
    r"|(?P<mention>(?<!\w)@[a-zA-Z0-9_]{4,32}(?!\w))"
)


class BadMarkup(Exception):
    pass


def read_text(source, html=False):
    """The visible text and its entities, each of which also holds the `text` that it covers."""
    text, spans = _parse(source) if html else (source, [])
    text = text.rstrip(" \n")
    spans = sorted(spans, key=lambda span: (span[0], -span[1]))
    verbatim = [span for span in spans if span[2]["type"] in ("code", "pre")]
    spans = [span for span in spans if not any(_within(span, outer) for outer in verbatim)][:MAX_ENTITIES]
    inert = [span for span in spans if span[2]["type"] in ("code", "pre", "text_link", "mention")]
    for found in FOUND.finditer(text):
        if not any(start < found.end() and found.start() < end for start, end, _ in inert):
            spans.append((*found.span(), {"type": found.lastgroup}))
    margin = min([len(text) - len(text.lstrip(" \n")), *(start for start, _, _ in spans)])
    entities = [
        entity | {"offset": _units(text[margin:start]), "length": _units(covered), "text": covered}
        for start, end, entity in spans
        if (covered := text[start:end])
    ]
    return text[margin:], sorted(entities, key=lambda entity: entity["offset"])


def on_the_wire(entities):
    """The entities as the Bot API has them, where a link to a user is a `text_mention`."""
    return [
        {name: value for name, value in entity.items() if name != "text"}
        | ({"type": "text_mention"} if "user" in entity else {})
        for entity in entities
    ]


def _units(text):
    return len(text.encode("utf-16-le")) // 2


def _within(span, outer):
    return outer[0] <= span[0] and span[1] <= outer[1] and span[:2] != outer[:2]


def _unescape(text):
    def character(found):
        if found[1]:
            return NAMED[found[1]]
        code = int(found[2]) if found[2] else int(found[3], 16)
        return chr(code) if 0 < code < 0xD800 or 0xDFFF < code < 0x10FFFF else found[0]

    return REFERENCE.sub(character, text)


def _parse(source):
    text, spans, opened = "", [], []
    for token in TOKEN.finditer(source):
        if token[1] is None:
            text += _unescape(token[0])
            continue
        name, where = token[2].lower(), f"at byte offset {len(source[: token.start()].encode())}"
        if not token[1]:
            opened.append((name, _attributes(token, name, where), len(text)))
            continue
        if not opened:
            raise BadMarkup(f"Unexpected end tag {where}")
        if not token[4] or token[3].strip():
            raise BadMarkup(f"Unclosed end tag {where}")
        expected, attributes, start = opened.pop()
        if name not in ("", expected):
            raise BadMarkup(f'Unmatched end tag {where}, expected "</{expected}>", found "</{name}>"')
        if start < len(text) and (entity := _entity(expected, attributes, text[start:])):
            _add(spans, (start, len(text), entity))
    if opened:
        raise BadMarkup(f'Can\'t find end tag corresponding to start tag "{opened[-1][0]}"')
    return text, spans


def _attributes(token, name, where):
    if name not in TAGS and (token[3] or token[4]):
        raise BadMarkup(f'Unsupported start tag "{name}" {where}')
    if not token[4]:
        raise BadMarkup(f"Unclosed start tag {where}")
    attributes, rest = {}, token[3].rstrip()
    while rest:
        if not (found := ATTRIBUTE.match(rest)):
            raise BadMarkup(f"Unexpected end of name token {where}")
        attributes[found[1].lower()] = _unescape(found[2] or found[3] or found[4] or "")
        rest = rest[found.end() :]
    if name == "span" and attributes.get("class") != "tg-spoiler":
        raise BadMarkup(f'Tag "span" must have class "tg-spoiler" {where}')
    return attributes


def _entity(tag, attributes, text):
    if tag == "a":
        url = attributes.get("href") or text
        if found := re.fullmatch(r"tg:(?://)?user/?\?id=(\d+).*", url, re.I):
            return {"type": "mention", "user": {"id": int(found[1]), "is_bot": False, "first_name": text}}
        # A link that Telegram cannot follow is dropped without a word.
        return {"type": "text_link", "url": url} if LINK.fullmatch(url) else None
    if tag == "code" and attributes.get("class", "").startswith("language-"):
        return {"type": "code", "language": attributes["class"].removeprefix("language-")}
    if tag == "blockquote" and "expandable" in attributes:
        return {"type": "expandable_blockquote"}
    return {"type": TAGS[tag]}


def _add(spans, span):
    """`<pre><code>` around one text is a single block."""
    start, end, entity = span
    if spans and spans[-1][:2] == (start, end) and {spans[-1][2]["type"], entity["type"]} == {"pre", "code"}:
        entity = spans.pop()[2] | entity | {"type": "pre"}
    spans.append((start, end, entity))
