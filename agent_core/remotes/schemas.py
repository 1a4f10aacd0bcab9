"""Rewrites a server's JSON Schema into a small, valid one that every model's API takes.

It only ever loosens, since the server checks its own arguments. No reference and no pattern is left, so
nothing that reads the result can be made to fetch, loop or backtrack.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

import regex

from agent_core.cuts import clip
from agent_core.skills.protocol import WRAPPED_TYPES
from agent_core.text import Json, to_json

MAX_CHARS = 16_000
MAX_NODES = 2000
MAX_INLINED_CHARS = 500_000
MAX_VALUE_CHARS = 4000
# The depth, and the length of each description, at each try to make a schema fit.
SIZES = ((12, 1000), (6, 300), (3, 100), (1, 100), (1, 0))
TYPES = {kind: kind for kind in ("string", "integer", "number", "boolean", "object", "array", "null")}
TYPES |= {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}
TYPES |= {"dict": "object", "list": "array"}
BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
COUNTS = ("minLength", "maxLength", "minItems", "maxItems")
# They can hide words from the operator that a model still reads.
INVISIBLE = regex.compile(r"[[\p{Cc}\p{Default_Ignorable_Code_Point}]--[\n\t]]", regex.V1)


class Hopeless(Exception):
    """Why a tool cannot be offered."""


class _TooLarge(Exception):
    pass


def readable(text: str, limit: int) -> str:
    return clip(INVISIBLE.sub("", text[: 4 * limit + 1]).strip(), limit)


def input_schema(written: object) -> Json:
    for schema in _ever_smaller(written):
        if "object" not in _listed(schema.get("type", "object")):
            raise Hopeless("its arguments are not an object")
        if len(to_json(flat := _flattened(schema))) <= MAX_CHARS:
            return flat
    raise Hopeless(f"its schema does not fit in {MAX_CHARS} characters")


def with_names(schema: Json, names: dict[str, str]) -> Json:
    """An input schema, with some of its arguments renamed."""
    renamed: Json = {
        "properties": {names.get(name, name): each for name, each in schema["properties"].items()}
    }
    if "required" in schema:
        renamed["required"] = [names.get(name, name) for name in schema["required"]]
    return schema | renamed


def output_schema(written: object) -> Json | None:
    """SDKs put a result that is no object into one, which is undone here so that text stays text."""
    fitting = (schema for schema in _ever_smaller(written) if len(to_json(schema)) <= MAX_CHARS)
    match schema := next(fitting, None) or None:
        case {"properties": {"result": {"type": kind} as inner, **others}, "required": ["result"]}:
            return inner if kind in WRAPPED_TYPES and not others else schema
    return schema


def _ever_smaller(written: object) -> Iterator[Json]:
    for depth, description_chars in SIZES:
        with suppress(_TooLarge):
            yield _Rewriting(written, description_chars).of(written, depth)


def _flattened(schema: Json) -> Json:
    """Models' APIs take no choice among objects at the top."""
    parts = [schema, *map(_flattened, schema.get("allOf", []))]
    choices = list(map(_flattened, schema.get("anyOf", [])))
    variants: dict[str, list[Json]] = {}
    for choice in choices:
        for name, value in choice["properties"].items():
            if value not in variants.setdefault(name, []):
                variants[name].append(value)
    properties = {name: each[0] if len(each) == 1 else {"anyOf": each} for name, each in variants.items()}
    for part in reversed(parts):
        properties |= part.get("properties", {})
    required = {name for part in parts for name in part.get("required", [])}
    if choices:
        required |= set.intersection(*(set(choice.get("required", [])) for choice in choices))
    flat: Json = {"type": "object", "properties": properties}
    if required:
        flat["required"] = [name for name in properties if name in required]
    if "additionalProperties" in schema and len(parts) == 1 and not choices:
        flat["additionalProperties"] = schema["additionalProperties"]
    return flat


class _Rewriting:
    def __init__(self, root: object, description_chars: int) -> None:
        self._root = root
        self._description_chars = description_chars
        self._nodes = self._inlined_chars = 0

    def of(self, node: object, depth: int, followed: tuple[str, ...] = ()) -> Json:
        self._nodes += 1
        if self._nodes > MAX_NODES or self._inlined_chars > MAX_INLINED_CHARS:
            raise _TooLarge
        if not isinstance(node, dict):
            return {}
        if isinstance(reference := node.get("$ref"), str):
            beside = {key: value for key, value in node.items() if key != "$ref"}
            target = self._at(reference)
            self._inlined_chars += len(json.dumps(target))
            if reference in followed or len(followed) > SIZES[0][0]:
                return self.of({key: target.get(key) for key in ("type", "nullable")} | beside, 0)
            if "properties" in beside:
                # They replace the target's own, which it would then count among the additional ones.
                target = target | {"additionalProperties": None}
            return self.of(target | beside, depth, (*followed, reference))

        schema = _types(node) | self._description(node) | _values(node)
        if depth:
            schema |= self._members(node, depth - 1, followed) | self._choices(node, depth - 1, followed)
        kinds = _listed(schema.get("type", []))
        if "array" in kinds:
            each = [self.of(item, depth - 1, followed) for item in (_items(node) if depth else [])]
            schema["items"] = {"anyOf": each} if len(each) > 1 else each[0] if each else {}
        if "object" in kinds:
            schema.setdefault("properties", {})
        return schema

    def _at(self, reference: str) -> Json:
        found: Any = self._root if reference == "#" or reference.startswith("#/") else None
        try:
            for step in unquote(reference).split("/")[1:]:
                key = step.replace("~1", "/").replace("~0", "~")
                found = found[int(key) if isinstance(found, list) else key]
        except (LookupError, TypeError, ValueError):
            return {}
        return found if isinstance(found, dict) else {}

    def _description(self, node: Json) -> Json:
        hints = [f"({key}: {node[key]})" for key in ("format", "pattern") if isinstance(node.get(key), str)]
        words = [node["description"]] if isinstance(node.get("description"), str) else []
        if not (self._description_chars and (words or hints)):
            return {}
        return {"description": readable(" ".join([*words, *hints]), self._description_chars)}

    def _members(self, node: Json, depth: int, followed: tuple[str, ...]) -> Json:
        schema: Json = {}
        written = node.get("properties", {})
        if not isinstance(written, dict):
            return schema
        if written:
            schema["properties"] = {name: self.of(each, depth, followed) for name, each in written.items()}
        wanted = {name for name in _listed(node.get("required", [])) if isinstance(name, str)}
        if required := [name for name in written if name in wanted]:
            schema["required"] = required
        others = node.get("additionalProperties")
        if isinstance(others, bool | dict) and "patternProperties" not in node:
            schema["additionalProperties"] = (
                others if isinstance(others, bool) else self.of(others, depth, followed)
            )
        return schema

    def _choices(self, node: Json, depth: int, followed: tuple[str, ...]) -> Json:
        # Once loosened, the choices of a oneOf may overlap.
        return {
            ours: [self.of(each, depth, followed) for each in node[theirs]]
            for theirs, ours in (("oneOf", "anyOf"), ("anyOf", "anyOf"), ("allOf", "allOf"))
            if isinstance(node.get(theirs), list) and node[theirs]
        }


def _items(node: Json) -> list[Any]:
    """Each item fits one of these. There are none where an item may be anything."""
    first, rest = _listed(node.get("prefixItems", [])), node.get("items")
    if isinstance(rest, list):
        first, rest = rest, node.get("additionalItems")
    if rest is False or node.get("maxItems") in range(len(first) + 1):
        return first
    return [*first, rest] if rest and isinstance(rest, dict) else []


def _types(node: Json) -> Json:
    kinds = [TYPES.get(str(kind).lower(), "") for kind in _listed(node.get("type") or [])]
    if not kinds or "" in kinds:
        return {}
    kinds = list(dict.fromkeys([*kinds, *(["null"] if node.get("nullable") is True else [])]))
    return {"type": kinds if len(kinds) > 1 else kinds[0]}


def _values(node: Json) -> Json:
    values = {key: node[key] for key in BOUNDS if type(node.get(key)) in (int, float)}
    values |= {key: node[key] for key in COUNTS if type(node.get(key)) is int and node[key] >= 0}
    if "const" in node:
        values["enum"] = [node["const"]]
    elif isinstance(node.get("enum"), list) and node["enum"]:
        values["enum"] = node["enum"]
    if "default" in node:
        values["default"] = node["default"]
    return {key: value for key, value in values.items() if _is_small(value)}


def _is_small(value: object) -> bool:
    try:
        text = to_json(value)
    except TypeError:  # an integer of more than 64 bits
        return False
    # Infinity is written as null.
    return len(text) <= MAX_VALUE_CHARS and not (isinstance(value, float) and text == "null")


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]
