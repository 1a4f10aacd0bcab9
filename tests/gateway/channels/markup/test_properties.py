"""Whatever the text, these hold. The checkers share no code with the renderer."""

import re
from itertools import count
from xml.etree import ElementTree

import regex
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gateway.channels.markup.dialect import Dialect
from gateway.channels.markup.render import render
from gateway.channels.telegram.markup import HTML
from gateway.channels.whatsapp.markup import WHATSAPP

seeded = settings(
    max_examples=120, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)

WORD = "\ue000"  # stands for a word that occurs nowhere else in the text
GRAPHEMES = ["👩🏽\u200d🚀", "🇩🇪", "🇫🇷", "e\u0301", "1\ufe0f\u20e3", "\u1112\u1161\u11ab", "😀", "字", "&"]
FRAGMENTS = [
    *"*_~`[]()<>&@|\\\"'#!- \n\t\0\x01\r\u202e",
    *["**", "~~", "```", "\n\n", "\n> ", "\n- ", "\n   - ", "\n1. ", "\n# ", "\n    ", "\n---\n", "\n```"],
    *[
        "\n```py\n",
        "\n\n|a|b|\n|-|-|\n|",
        "](https://a.b/?c&d)",
        "](tg://user?id=1)",
        "](mailto:a@b.c)",
        "![",
    ],
    *["@name", "&#64;name", "a@b.c", "https://a.b/", "<b>", "</code>", "&lt;", "<https://a.b/@name>"],
    *[
        f"**{WORD} *{WORD}* `@name`**",
        f"[{WORD} ~~{WORD}~~](https://a.b '{WORD}')",
        f"\n\n[{WORD}]: {WORD}\n",
    ],
    *[f" {WORD} "] * 8,
    *GRAPHEMES,
]


def with_unique_words(parts):
    numbers = count()
    return re.sub(WORD, lambda _: f"w{next(numbers)}w", "".join(parts))


phrases = st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=12).map("".join)
repeats = st.builds(lambda phrase, times: phrase * times, phrases, st.integers(2, 30))
markdown = st.lists(phrases | repeats | st.text(max_size=5), min_size=1, max_size=8).map(with_unique_words)
limits = st.sampled_from([40, 100, 160, 300, 1024, 4096])
dialects = st.sampled_from([HTML, WHATSAPP, Dialect()])

STYLES = {"b", "i", "s"}
MAY_HOLD = {
    "message": STYLES | {"a", "code", "pre", "blockquote"},
    "blockquote": STYLES | {"a", "code"},
    "a": STYLES,
    "pre": {"code"},
    "code": set(),
} | {style: STYLES - {style} for style in STYLES}
ATTRIBUTES = {("a", "href"): r"(?i)https?://\S+", ("code", "class"): r"language-[\w+#.-]+"}


def read_telegram_html(text):
    """Fails on what Telegram would refuse or ignore. Gives the text in which Telegram looks for mentions."""
    assert not re.search(r"&(?!amp;|lt;|gt;)|<[!?]", text)
    message = ElementTree.fromstring("<message>" + re.sub("[\ufffe\uffff]", "?", text) + "</message>")
    assert "".join(message.itertext()).strip()
    assert len(list(message.iter())) - 1 - len(message.findall("pre/code")) <= 100
    for element in message.iter():
        assert {child.tag for child in element} <= MAY_HOLD[element.tag]
        assert all(re.fullmatch(ATTRIBUTES[element.tag, name], value) for name, value in element.items())
        if element.tag in ("code", "pre"):
            element.text = "code"
    return "".join(message.itertext())


def mentions(text):
    return re.findall(r"(?<!\w)@[A-Za-z0-9_]", re.sub("[\u2028-\u202e\u030a\u0333\u033f]", "", text))


@seeded
@given(markdown, dialects, limits, st.booleans())
def test_every_chunk_fits_and_no_word_is_lost(text, dialect, limit, literal):
    chunks = render(text, dialect, limit=limit, literal=literal)
    assert chunks == render(text, dialect, limit=limit, literal=literal)
    for form in ([chunk.text for chunk in chunks], [chunk.plain for chunk in chunks]):
        for message in form:
            assert message.strip()
            assert len(message.encode("utf-16-le")) <= 2 * limit
            assert not re.search(r"[\0-\x08\x0b-\x1f\x7f-\x9f]", message)
        # A word with no space near it may be cut in two, with markup between the halves.
        letters = re.sub(
            r'"language-[^"]*"|href="[^"]*"|\(https?:[^)]*\)|[^w0-9]', "", "".join(form)
        ) + "".join(form)
        unfenced = re.sub(r"(```|~~~)[ \t]*[\w+#.-]+", "", re.sub(r"[\0\x01]", "", text))
        assert [word for word in re.findall(r"w\d+w", unfenced) if word not in letters] == []


@seeded
@given(markdown, limits, st.booleans())
def test_every_telegram_chunk_is_valid_alone_and_pings_nobody(text, limit, literal):
    for chunk in render(text, HTML, limit=limit, literal=literal):
        assert mentions(read_telegram_html(chunk.text)) == []
        assert mentions(chunk.plain) == []
        assert not (literal and "<" in chunk.text)


@seeded
@given(markdown, limits)
def test_every_whatsapp_chunk_closes_its_fences(text, limit):
    for chunk in render(text, WHATSAPP, limit=limit):
        assert chunk.text.count("```") % 2 == 0


@seeded
@given(markdown, limits)
def test_whatsapp_finds_no_formatting_in_literal_or_plain_text(text, limit):
    formatting = r"(?m)(?<![^\W_])([*_~])(?=\S).*(?<=\S)\1(?![^\W_])|`.*`|^[>*-] "
    messages = [chunk.text for chunk in render(text, WHATSAPP, limit=limit, literal=True)]
    messages += [chunk.plain for chunk in render(text, WHATSAPP, limit=limit)]
    assert [message for message in messages if re.search(formatting, message)] == []


@seeded
@given(st.lists(st.sampled_from(GRAPHEMES), min_size=1), st.integers(1, 40), dialects, st.integers(20, 200))
def test_no_grapheme_is_cut(graphemes, times, dialect, limit):
    chunks = render("".join(graphemes * times), dialect, limit=limit)
    assert [found for chunk in chunks for found in regex.findall(r"\X", chunk.plain)] == graphemes * times
