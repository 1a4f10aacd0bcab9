"""The README and the docs agree with the code, and with each other."""

import re
import tomllib
from collections import Counter
from functools import cache
from itertools import pairwise
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

from tests.manual import reference
from tests.support.deployment import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The tables of other programs' files.
NOT_LANEWAYS = {"project", "mcp_servers"}


@cache
def tokens_of(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text())


def links_in(page):
    for token in tokens_of(page):
        for child in token.children or ():
            if target := child.attrs.get("href") or child.attrs.get("src"):
                yield urlsplit(target)


def anchors_of(page):
    """As GitHub makes them."""
    tokens, seen = tokens_of(page), Counter()
    for opening, content in pairwise(tokens):
        if opening.type == "heading_open":
            words = "".join(child.content for child in content.children)
            anchor = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
            yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
            seen[anchor] += 1


def keys_in(value, path=()):
    """A channel's name gives way to its kind."""
    if path == ("channels",):
        parts = [(each.get("kind", name), each) for name, each in value.items()]
    elif isinstance(value, dict):
        parts = value.items()
    else:
        parts = [("N", each) for each in value if isinstance(each, dict)] if isinstance(value, list) else []
    if not parts:
        yield path
    for name, part in parts:
        yield from keys_in(part, (*path, name))


@cache
def known_keys():
    keys = [tuple(setting.key.split(".")) for *_, settings in reference.sections() for setting in settings]
    for table, like in reference.SAME_KEYS.items():
        like = tuple(like.split("."))
        keys += [(*table.split("."), *key[len(like) :]) for key in keys if key[: len(like)] == like]
    return keys


def is_a_setting(path):
    def begins_with(key):
        return all(part in (given, "NAME") for part, given in zip(key, path, strict=False))

    along = [key for key in known_keys() if begins_with(key)]
    if any(len(key) >= len(path) for key in along):
        return True
    # Only a table with no keys of its own, such as a program's variables, takes any.
    return any(not any(other[: len(key)] == key != other for other in known_keys()) for key in along)


def test_the_settings_page_is_up_to_date():
    assert reference.PAGE.read_text() == reference.page(), "Run scripts/reference"


def test_every_setting_has_a_description():
    sections = list(reference.sections())
    assert [name for name, description, _ in sections if not description] == []
    assert [each.key for *_, settings in sections for each in settings if not each.field.description] == []


def test_every_relative_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for link in (link for link in links_in(page) if not link.scheme):
            target = (page.parent / unquote(link.path)).resolve() if link.path else page
            if not target.exists() or (link.fragment and unquote(link.fragment) not in anchors_of(target)):
                broken.append(f"{page.name}: {link.geturl()}")
    assert broken == []


def test_every_example_of_a_config_names_real_keys():
    named = [
        (page.name, path)
        for page in PAGES
        for token in tokens_of(page)
        if token.type == "fence" and token.info == "toml"
        for path in keys_in(tomllib.loads(token.content))
        if path[0] not in NOT_LANEWAYS
    ]
    assert ("telegram.md", ("channels", "telegram", "bot_token")) in named
    assert not is_a_setting(("channels", "telegram", "app_token"))
    assert not is_a_setting(("budget", "principals", "ada", "weekly_usd"))
    assert [f"{page}: {'.'.join(path)}" for page, path in named if not is_a_setting(path)] == []
