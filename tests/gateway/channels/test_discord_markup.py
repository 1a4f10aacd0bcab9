import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_core.chats.replies import Button
from gateway.channels.discord.buttons import rows_of
from gateway.channels.discord.markup import MARKDOWN
from gateway.channels.markup.render import render
from tests.standins.discord_markdown import read
from tests.standins.discord_rules import check_message

FRAGMENTS = [*"*_~`|[]()<>#-+\\ \na", "**", "__", "~~", "||", "```", "> ", "-# ", "1. ", "<@1>", "<t:1:R>"]


def seen(markdown, **options):
    [chunk] = render(markdown, MARKDOWN, **options)
    text, spans = read(chunk.text)
    return text, [(span["type"], span["text"]) for span in spans]


@pytest.mark.parametrize(
    ("markdown", "text", "spans"),
    [
        ("**a***b* ~~c~~", "ab c", [("bold", "a"), ("italic", "b"), ("strike", "c")]),
        ("***a***", "a", [("italic", "a"), ("bold", "a")]),
        ("||a|| <@1> 2 * 3 snake_case", "||a|| <@1> 2 * 3 snake_case", []),
        ("`` a`b ``", "a`b", [("code", "a`b")]),
        ("````py\n```\n*a*\n````", "```\n*a*", [("pre", "```\n*a*")]),
        ("> a\n> \\# b", "a\n# b", [("quote", "a"), ("quote", "# b")]),
        ("(https://a.b/_c_d).", "(https://a.b/_c_d).", [("url", "https://a.b/_c_d")]),
        ("[a \\[b\\]](https://a.b/c_(d))", "a [b]", [("link", "a [b]")]),
        ("[mail](mailto:a@b.c)", "mail (a@b.c)", []),
        (
            "[https://bank.example](https://a.b)",
            "https://bank.example (https://a.b)",
            [("url", "https://bank.example"), ("url", "https://a.b")],
        ),
    ],
)
def test_markdown_reads_as_it_was_meant(markdown, text, spans):
    assert seen(markdown) == (text, spans)


@settings(max_examples=80, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join))
def test_literal_text_stays_text(text):
    assert seen(f"a\n{text}z", literal=True) == (f"a\n{text}z", [])


def test_a_part_fits_once_it_is_escaped():
    chunks = render("*" * 2500, MARKDOWN, literal=True)
    assert max(len(chunk.text) for chunk in chunks) <= 2000
    assert "".join(read(chunk.text)[0] for chunk in chunks) == "*" * 2500


def test_buttons_keep_within_discords_limits():
    models = [Button(f"{number} {'n' * 90}", f"/model {number}") for number in range(30)]
    rows = rows_of([Button("Too long", "/" * 101), models[0], *models])
    kept = check_message({"content": "Choose", "components": rows})
    assert [text for _, text in kept] == [button.text for button in models[:25]]
