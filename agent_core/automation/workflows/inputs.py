"""A run's input, and the JSON Schema that it must fit."""

import asyncio
import json
import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

import orjson

from agent_core.automation.workflows.definition import Workflow
from agent_core.errors import InvalidInput, TooLarge
from agent_core.templates.depth import is_too_deep
from agent_core.text import Json, shorten, well_formed

MAX_INPUT_BYTES = 256 * 1024
MAX_DEPTH = 64
PATTERN_SECS = 0.5


class BadInput(InvalidInput):
    code = "invalid_input"


async def checked_input(workflow: Workflow, value: object) -> Json:
    """With the defaults filled in. Raises BadInput or TooLarge."""
    return await asyncio.to_thread(_checked, workflow, value)


def misfits(schema: Json, value: object) -> list[str]:
    try:
        errors = list(islice(_validator(schema).iter_errors(value), 5))
    except TimeoutError as error:
        return [str(error)]
    return [f"{'.'.join(map(str, each.absolute_path))}: {_brief(each)}".removeprefix(": ") for each in errors]


def _checked(workflow: Workflow, value: object) -> Json:
    if not isinstance(value, dict):
        raise BadInput("A workflow's input is a JSON object.")
    properties = workflow.input.get("properties", {}).items()
    defaults = {name: it["default"] for name, it in properties if isinstance(it, dict) and "default" in it}
    if is_too_deep(value, MAX_DEPTH):
        raise BadInput(f"The input is nested deeper than the limit of {MAX_DEPTH}.")
    try:
        text = well_formed(json.dumps(defaults | value, ensure_ascii=False, separators=(",", ":"))).encode()
        if len(text) > MAX_INPUT_BYTES:
            raise TooLarge(f"The input is larger than the limit of {MAX_INPUT_BYTES} bytes.")
        checked: Json = orjson.loads(text)
    except ValueError:
        raise BadInput("The input has a number that JSON cannot hold.") from None
    if faults := misfits(workflow.input, checked):
        raise BadInput(f"The input does not fit {workflow.name}: {'; '.join(faults)}.")
    return checked


def _brief(error: Any) -> str:
    """The library quotes the value, which may be huge or secret."""
    return shorten(error.message.replace(repr(error.instance), "it", 1), 200)


def _validator(schema: Json) -> Any:
    """For one value, whose texts all share the time that patterns may take."""
    import regex
    from jsonschema import Draft202012Validator, ValidationError, validators

    secs_left = PATTERN_SECS

    def pattern(_: object, wanted: str, text: object, __: object) -> Iterator[ValidationError]:
        """Unlike `re`, this lets go of the GIL, and gives up."""
        nonlocal secs_left
        if not isinstance(text, str):
            return
        compiled, began = regex.compile(wanted), time.thread_time()
        try:
            found = compiled.search(text, timeout=max(secs_left, 0), concurrent=True)
        except TimeoutError:
            raise TimeoutError(f"it takes too long to compare with {wanted}") from None
        secs_left -= time.thread_time() - began
        if not found:
            yield ValidationError(f"it does not match {wanted}")

    def unique(_: object, wanted: bool, items: object, __: object) -> Iterator[ValidationError]:
        """The library compares every pair of objects."""
        if wanted and isinstance(items, list):
            distinct = {orjson.dumps(item, option=orjson.OPT_SORT_KEYS) for item in items}
            if len(distinct) < len(items):
                yield ValidationError("it has an item twice")

    extend: Any = validators.extend
    return extend(Draft202012Validator, {"pattern": pattern, "uniqueItems": unique})(schema)
