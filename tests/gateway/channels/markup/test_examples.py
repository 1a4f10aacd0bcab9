import subprocess
import sys

import pytest

from gateway.channels.markup.dialect import Dialect
from gateway.channels.markup.render import Chunk, render
from gateway.channels.telegram.markup import HTML
from gateway.channels.whatsapp.markup import WHATSAPP

PLAIN = Dialect(limit=4096)
JOINER = "\u2060"


def texts(markdown, dialect, **options):
    return [chunk.text for chunk in render(markdown, dialect, **options)]


@pytest.mark.parametrize(
    "prose",
    [
        'echo: hello, it\'s 5 > 3 & "so" on',
        "one line\nand the next\n\nand a paragraph",
        "snake_case_name, _private and first_last@example.com",
        "see https://example.com/a_b_c?x=1&y=2#top, or meet @ 5",
        "2*3*4 is 2 * 12, and 2**3 takes ~5 to ~10 minutes",
        "<b>raw</b> <script>HTML</script>",
        "[1]: https://example.com",
        "2024. What a year",
    ],
)
def test_ordinary_prose_comes_out_unchanged(prose):
    assert render(prose, WHATSAPP) == render(prose, PLAIN) == [Chunk(prose, prose)]
    escaped = prose.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert render(prose, HTML) == [Chunk(escaped, prose)]


@pytest.mark.parametrize(
    ("markdown", "telegram", "whatsapp"),
    [
        ("**a** *b* ~~c~~ `<d>`", "<b>a</b> <i>b</i> <s>c</s> <code>&lt;d&gt;</code>", "*a* _b_ ~c~ `<d>`"),
        ("# A **b**", "<b>A b</b>", "*A b*"),
        ("**a `b` c\nd**", "<b>a</b> <code>b</code> <b>c</b>\n<b>d</b>", "*a* `b` *c*\n*d*"),
        ("***un***done", "<i><b>un</b></i>done", "undone"),
        ("[a](https://b.c?d&e)", '<a href="https://b.c?d&amp;e">a</a>', "a (https://b.c?d&e)"),
        ("![a](https://b.c)", '<a href="https://b.c">a</a>', "a (https://b.c)"),
        ("[https://b.c](https://b.c)", '<a href="https://b.c">https://b.c</a>', "https://b.c"),
        ("[a](mailto:b@c.d) <e@f.g>", "a (b@c.d) e@f.g", "a (b@c.d) e@f.g"),
        ("> a\n> > b", "<blockquote>a\n\nb</blockquote>", "> a\n> \n> b"),
        ("```py\n*a* <\n```", '<pre><code class="language-py">*a* &lt;</code></pre>', "```*a* <```"),
        ("so **far\n```\nso", "so **far\n\n<pre>so</pre>", "so **far\n\n```so```"),
        ("https://b.c/_d_ __init__.py", "https://b.c/_d_ __init__.py", None),
    ],
)
def test_each_platform_gets_its_own_markup(markdown, telegram, whatsapp):
    assert texts(markdown, HTML) == [telegram]
    assert whatsapp is None or texts(markdown, WHATSAPP) == [whatsapp]


def test_lists_keep_their_numbers_and_their_depth():
    markdown = "3. a\n   b\n   - c\n3. d\n\n---\n- e"
    assert texts(markdown, PLAIN) == ["3. a\n   b\n   ◦ c\n4. d\n\n──────────\n\n• e"]


def test_a_narrow_table_is_an_aligned_grid():
    table = "| City | n |\n|---|--:|\n| 東京 | 1 |\n| Paris | 200 |"
    assert texts(table, HTML) == ["<pre>City     n\n-----  ---\n東京     1\nParis  200</pre>"]


def test_a_wide_table_is_one_record_a_row():
    table = "Plan | Notes\n-|-\nFree | Good enough for trying things out\nPro | a | b"
    assert texts(table, WHATSAPP) == [
        "*Plan*: Free\n*Notes*: Good enough for trying things out\n\n*Plan*: Pro\n*Notes*: a | b"
    ]


@pytest.mark.parametrize("blank", ["", " \n\t", "\0", "\u200b\u2060"])
def test_blank_text_sends_nothing(blank):
    assert render(blank, HTML) == render(blank, HTML, literal=True) == []


@pytest.mark.parametrize(
    "text", ["```\n```", "#", "[]()", "&nbsp;", ">" * 200 + " deep", "- " * 200 + "deep"]
)
def test_text_that_would_vanish_is_shown_as_written(text):
    assert [chunk.plain for chunk in render(text, HTML)] == [text]


def test_a_table_that_would_swell_is_shown_as_written():
    table = f"| {'h' * 2000} |\n|-|" + "\n| x |" * 300
    assert texts(table, PLAIN) == [table]


def test_control_characters_do_not_reach_the_platform():
    assert texts("a\0b\x01c\x01\r\nd\ud800&#13;e", WHATSAPP) == ["abc\nd\ufffd\ne"]


def test_a_mention_is_defused_wherever_it_would_be_live():
    (chunk,) = render("@ann @**bob** `@cy` https://a.b/@dee", HTML)
    assert chunk.text == f"@{JOINER}ann @{JOINER}<b>bob</b> <code>@cy</code> https://a.b/%40dee"
    assert chunk.plain == f"@{JOINER}ann @{JOINER}bob @{JOINER}cy https://a.b/%40dee"


@pytest.mark.parametrize("url", ["tg://user?id=1", "javascript:alert(1)", "/relative"])
def test_only_web_addresses_become_links(url):
    assert texts(f"[a]({url})", HTML) == [f"a ({url})"]


def test_neither_an_address_nor_a_language_breaks_out_of_its_attribute():
    assert texts('[a](https://b.c/"><b>)', HTML) == ['<a href="https://b.c/%22%3E%3Cb%3E">a</a>']
    assert texts('```"><b>\na\n```', HTML) == ['"&gt;&lt;b&gt;\n<pre>a</pre>']


def test_literal_text_is_not_formatted():
    name = "*Eve* <b>@admin</b>"
    assert texts(name, HTML, literal=True) == [f"*Eve* &lt;b&gt;@{JOINER}admin&lt;/b&gt;"]
    assert texts(name, WHATSAPP, literal=True) == ["\u2217Eve\u2217 <b>@admin</b>"]


@pytest.mark.parametrize(
    ("markdown", "sent"),
    [
        (r"\*a\* \_b\_ \~c\~ \`d\`", "\u2217a\u2217 \uff3fb\uff3f \u223cc\u223c \u2035d\u2035"),
        (r"\*a **b**", "\u2217a *b*"),
        (r"\> a", f"{JOINER}> a"),
        ("https://a.b/_c_/d", "https://a.b/%5Fc%5F/d"),
        ("````\n```\n````", f"```{JOINER}``{JOINER}`{JOINER}```"),
    ],
)
def test_whatsapp_does_not_format_what_the_markdown_did_not(markdown, sent):
    assert texts(markdown, WHATSAPP) == [sent]


def test_a_cut_prefers_blocks_then_lines_then_words():
    assert texts("aaaa bbbb cccc ddd\n\ne\nf gg", PLAIN, limit=24) == ["aaaa bbbb cccc ddd", "e\nf gg"]
    assert texts("aaaa bbbb cccc ddd\ne f ggg", PLAIN, limit=24) == ["aaaa bbbb cccc ddd", "e f ggg"]
    assert texts("aaaa bbbb cccc ddd eeeeeee", PLAIN, limit=24) == ["aaaa bbbb cccc ddd", "eeeeeee"]


@pytest.mark.parametrize("heading", ["## Next", "**Next**", "# Part\n\n## Next"])
def test_a_heading_stays_with_its_text(heading):
    before, after = "a" * 75, "b " * 20 + "end"
    first, second = texts(f"{before}\n\n{heading}\n\n{after}", PLAIN, limit=100)
    assert (first, second.endswith(f"Next\n\n{after}")) == (before, True)


def test_a_short_opening_does_not_get_a_message_of_its_own():
    assert len(render("Sure!\n\n" + "word " * 1500, WHATSAPP)) == 2


@pytest.mark.parametrize(
    ("template", "opening", "closing"),
    [
        ("```py\n{}\n```", '<pre><code class="language-py">', "</code></pre>"),
        ("> **{}**", "<blockquote><b>", "</b></blockquote>"),
        ("[{}](https://a.b)", '<a href="https://a.b">', "</a>"),
    ],
)
def test_a_cut_reopens_what_it_falls_in(template, opening, closing):
    sent = texts(template.format("a<b " * 1000 + "end"), HTML)
    assert len(sent) == 2
    assert all(text.startswith(opening) and text.endswith(closing) for text in sent)


def test_thousands_of_emoji_are_cut_between_graphemes():
    emoji = "👩🏽\u200d🚀"
    sent = texts(emoji * 5000, HTML)
    assert "".join(sent) == emoji * 5000
    assert [text.replace(emoji, "") for text in sent] == [""] * 9


def test_a_grapheme_longer_than_a_message_is_cut_anyway():
    monster = "e" + "\u0301" * 10_000
    assert "".join(texts(monster, WHATSAPP)) == monster


def test_an_address_too_long_to_repeat_is_spelled_out():
    url = "https://a.b/" + "x" * 9000
    assert "".join(texts(f"[a]({url})", HTML)) == f"a ({url})"


def test_telegram_gets_no_more_spans_than_take_effect():
    counts = [text.count("<b>") for text in texts("**a** b " * 250, HTML)]
    assert (len(counts), sum(counts)) == (3, 250)
    assert max(counts) <= 100


def test_a_dialect_overrides_only_what_its_platform_has():
    class Forum(Dialect):
        def defuse(self, text):
            return text.replace("@all", "(at)all")

        def bold(self, inner):
            return f"[b]{inner}[/b]"

    assert render("**hi** *there* `@all`", Forum()) == [Chunk("[b]hi[/b] there (at)all", "hi there (at)all")]


@pytest.mark.slow
def test_the_parser_is_not_loaded_at_start_up():
    check = "import sys, gateway.channels.markup.render; sys.exit('markdown_it' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
