"""A workflow's input as a person types it into a chat, in the types that its schema asks for."""

import re
from contextlib import suppress
from difflib import get_close_matches

import orjson

from agent_core.errors import InvalidInput
from agent_core.text import Json, shorten

# Phones put these in place of straight quotes, and an em dash in place of two hyphens.
OPENING, CLOSING = '"“„«', '"”“»'
STRAIGHTENED = str.maketrans(dict.fromkeys("“”„", '"'))
# An apostrophe within a word closes nothing.
IN_SINGLES = r"['\u2018](?P<single>(?:[^'\u2018\u2019]|(?<=\w)['\u2019](?=\w))*)['\u2019](?!\w)"
QUOTED = re.compile(rf"[{OPENING}](?P<double>[^{CLOSING}]*)[{CLOSING}]|{IN_SINGLES}")
FENCED = re.compile(r"```(?:json\b)?(?P<block>.*)```|`(?P<span>[^`]*)`", re.S)
COMMENTED = re.compile(r"(?:(?://|/\*|# )[^\n]*\n\s*+)++\{")
LABEL = re.compile(
    rf"[{OPENING}][^{OPENING}{CLOSING}]*[{CLOSING}]|(?<![^\s=]){IN_SINGLES}"
    r"|(?<!\S)(?:(?:--|—)(?P<flag>\w[\w-]{0,63})(?:=|(?!\S))"
    r"|(?P<name>\w[\w-]{0,63})(?P<sign>[ \t]?=|:(?!\S)))"
)
TRUTHS = dict.fromkeys(("true", "yes", "on", "y", "1", ""), True) | dict.fromkeys(
    ("false", "no", "off", "n", "0"), False
)


def typed_input(text: str, schema: Json) -> Json:
    """JSON, `name=value` pairs, or bare words for the first field that is needed. Raises InvalidInput."""
    text, fields = text.strip(), schema.get("properties", {})
    if (document := _unwrapped(text, FENCED)).startswith("{"):
        return _json_object(document)
    if COMMENTED.match(document):
        raise InvalidInput("JSON has no comments. Remove what stands above the {.")
    bare, named = _split(text, fields)
    if bare:
        free = [name for name in (*schema.get("required", ()), *fields) if name not in named]
        if not free:
            raise InvalidInput(f"It has no field for “{shorten(bare, 40)}”.")
        named[free[0]] = bare
    return {name: _as_type(_unwrapped(value, QUOTED), fields.get(name)) for name, value in named.items()}


def without_nulls(given: Json, schema: Json) -> Json:
    """Models and templates give null for a field that is to be left out. One that takes null keeps it."""
    fields = schema.get("properties", {})
    nullable = {name for name, it in fields.items() if isinstance(it, dict) and "null" in it.get("type", ())}
    return {name: value for name, value in given.items() if value is not None or name in nullable}


def plain_name(typed: str) -> str:
    """What is left of a name, whichever way it is typed."""
    return typed.casefold().replace("-", "_")


def _json_object(text: str) -> Json:
    with suppress(orjson.JSONDecodeError):
        return dict(orjson.loads(text))
    try:
        return dict(orjson.loads(text.translate(STRAIGHTENED)))
    except orjson.JSONDecodeError as error:
        raise InvalidInput(f"That is not valid JSON: {error}.") from None


def _split(text: str, fields: Json) -> tuple[str, dict[str, str]]:
    """A value runs to the next field's name, so it needs quotes only if it holds one."""
    labels = [(label, name) for label in LABEL.finditer(text) if (name := _field_at(label, fields))]
    ends = [*(label.start() for label, _ in labels), len(text)]
    named: dict[str, str] = {}
    for (label, name), end in zip(labels, ends[1:], strict=True):
        if name in named:
            raise InvalidInput(f"{name} is given twice. Put quotes around a value that holds a field's name.")
        named[name] = _trimmed(text[label.end() : end], is_last=end == len(text))
    return _trimmed(text[: ends[0]], is_last=not labels), named


def _field_at(label: re.Match[str], fields: Json) -> str | None:
    if not (typed := label["flag"] or label["name"]):
        return None
    known = {plain_name(name): name for name in fields}
    if typed in fields or plain_name(typed) in known:
        return typed if typed in fields else known[plain_name(typed)]
    if label["sign"] == ":":
        return None
    if not fields:
        return typed
    # A slip of the finger must not end up inside the value before it.
    if label.start() == 0 or get_close_matches(plain_name(typed), known, n=1, cutoff=0.65):
        raise InvalidInput(
            f"It has no field called {typed}. If that is part of a value, put quotes around it."
        )
    return None


def _trimmed(value: str, *, is_last: bool) -> str:
    return value.strip() if is_last else value.strip().rstrip(",;").rstrip()


def _unwrapped(text: str, wrapping: re.Pattern[str]) -> str:
    found = wrapping.fullmatch(text)
    return found[found.lastgroup].strip() if found and found.lastgroup else text


def _as_type(text: str, field: object) -> object:
    """What does not convert stays text, for the schema's check to explain."""
    if not isinstance(field, dict):
        return text
    choices = field.get("enum", ())
    if text in choices:
        return text
    for choice in choices:
        if str(choice).casefold() == text.casefold():
            return choice
    kinds = field.get("type", "string")
    kinds = [kinds] if isinstance(kinds, str) else kinds
    if "string" in kinds:
        return text
    if "boolean" in kinds and text.casefold() in TRUTHS:
        return TRUTHS[text.casefold()]
    if "array" in kinds and not text.startswith("["):
        items = filter(None, map(str.strip, re.split(r"[,\n]", text)))
        return [_as_type(_unwrapped(item, QUOTED), field.get("items")) for item in items]
    for attempt in (text, text.translate(STRAIGHTENED)):
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(attempt)
    return text
