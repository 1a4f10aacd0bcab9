"""Fills in a template, or each one in a JSON value. Nothing here bounds the time: see renderer.py."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Literal

from jinja2 import nodes

from agent_core.templates.depth import MAX_VALUE_DEPTH, is_too_deep
from agent_core.templates.sandbox import Sandbox, pieces_of
from agent_core.templates.untrusted import NOTICE, as_json, as_text, fit
from agent_core.text import shorten, well_formed

# `value`: a template that is one {{ expression }} keeps that one's type. `prompt`: values are marked.
Form = Literal["value", "prompt"]
MARKED, PLAIN = Sandbox(), Sandbox(as_text)
MAX_VALUE_CHARS = 256 * 1024
MAX_CAUSE_CHARS = 200
# For http_request to fill in.
SECRET = re.compile(r"\{\{\s*secret:[\w.-]+\s*\}\}")


def parse(source: str, sandbox: Sandbox = PLAIN) -> nodes.Template:
    return sandbox.parse(SECRET.sub(r"{% raw %}\g<0>{% endraw %}", source))


def texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def attempt(template: object, variables: Mapping[str, object], form: Form) -> str:
    """JSON: the `value`, or the `error`."""
    try:
        filled = _prompt(str(template), variables) if form == "prompt" else _value(template, variables)
        if is_too_deep(filled):
            cause = f"It gives a value that is nested deeper than {MAX_VALUE_DEPTH}"
        elif len(answer := as_json({"value": filled})) <= MAX_VALUE_CHARS:
            return well_formed(answer)
        else:
            cause = f"It gives more than {MAX_VALUE_CHARS:,} characters"
    except MemoryError:
        cause = "It needs too much memory"
    except Exception as error:  # noqa: BLE001 - a template can raise anything
        cause = well_formed(shorten(f"{type(error).__name__}: {error}", MAX_CAUSE_CHARS))
    return json.dumps({"error": cause})


def _prompt(source: str, variables: Mapping[str, object]) -> str:
    text = fit("".join(pieces_of(MARKED.from_string(parse(source, MARKED)), variables)))
    words = text.removeprefix(NOTICE)
    return text if "<untrusted>" in words else words


def _value(template: object, variables: Mapping[str, object]) -> object:
    if isinstance(template, dict):
        return {name: _value(item, variables) for name, item in template.items()}
    if isinstance(template, list):
        return [_value(item, variables) for item in template]
    if not isinstance(template, str) or "{" not in template:
        return template
    match parse(template.strip()).body:
        case [nodes.Output(nodes=[sole])] if not isinstance(sole, nodes.TemplateData):
            tree = nodes.Template([nodes.Assign(nodes.Name("value", "store"), sole, lineno=1)], lineno=1)
            tree.set_environment(PLAIN)
            module = PLAIN.from_string(tree).make_module(dict(variables))
            return vars(module)["value"]
    # Jinja drops a last newline, which a file's content may need.
    ending = "\n" * template.endswith("\n")
    return "".join(pieces_of(PLAIN.from_string(parse(template)), variables)) + ending
