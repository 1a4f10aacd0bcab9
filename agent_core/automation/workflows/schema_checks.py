"""Checks an input's JSON Schema. The standard ignores a mistyped keyword, and here that is a fault."""

from collections.abc import Iterator

import regex
from jsonschema import Draft202012Validator, FormatChecker

from agent_core.automation.workflows.document import Path
from agent_core.automation.workflows.faults import Fault, nearest
from agent_core.automation.workflows.inputs import misfits
from agent_core.text import Json, shorten

# None of these fetches anything, or takes long whatever the input.
KEYWORDS = (
    *("type", "properties", "required", "additionalProperties", "items", "enum", "const", "anyOf", "oneOf"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength", "pattern"),
    *("minItems", "maxItems", "uniqueItems", "title", "description", "default", "examples", "format"),
)
TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")


def faults_of_schema(schema: Json, path: Path) -> Iterator[Fault]:
    if schema["type"] != "object":
        yield (*path, "type"), "Write `object`, and put the input's fields under `properties`."
        return
    formats = FormatChecker(())
    # By the library that will use it.
    formats.checks("regex", (regex.error, RecursionError))(lambda it: bool(regex.compile(str(it))))
    meta = Draft202012Validator(Draft202012Validator.META_SCHEMA, format_checker=formats)
    faults: dict[Path, str] = {}
    for error in meta.iter_errors(schema):
        message = f"It is not valid JSON Schema: {shorten(error.message, 200)}."
        if error.absolute_path and error.absolute_path[-1] == "type" and error.validator == "anyOf":
            message = f"Unknown type. {nearest(str(error.instance), TYPES)}"
            if None in (error.instance if isinstance(error.instance, list) else [error.instance]):
                message = 'As a type, "null" needs its quotes.'
        faults.setdefault((*path, *error.absolute_path), message)
    yield from faults.items() or list(_of_keywords(schema, path)) or _of_defaults(schema, path)


def _parts(schema: object, path: Path) -> Iterator[tuple[Path, Json]]:
    if not isinstance(schema, dict):
        return
    yield path, schema
    for key in ("items", "additionalProperties"):
        yield from _parts(schema.get(key), (*path, key))
    for name, part in schema.get("properties", {}).items():
        yield from _parts(part, (*path, "properties", name))
    for key in ("anyOf", "oneOf"):
        for index, part in enumerate(schema.get(key, ())):
            yield from _parts(part, (*path, key, index))


def _of_keywords(schema: Json, top: Path) -> Iterator[Fault]:
    for path, part in _parts(schema, top):
        for key in part:
            if key not in KEYWORDS:
                fix = "A field goes under `properties`." if path == top else ""
                yield (*path, key), f"Unknown keyword. {fix} {nearest(key, KEYWORDS)}".replace("  ", " ")
        for name in part.get("required", ()) if "properties" in part else ():
            if name not in part["properties"]:
                yield (*path, "required"), f"{name} is not a property. {nearest(name, part['properties'])}"


def _of_defaults(schema: Json, top: Path) -> Iterator[Fault]:
    for path, part in _parts(schema, top):
        if "default" in part and (wrong := misfits(part, part["default"])):
            yield (*path, "default"), f"It does not fit its own field: {wrong[0]}."
