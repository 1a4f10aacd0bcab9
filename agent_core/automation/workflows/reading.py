"""From a file to a checked workflow. Each fault is told with its line and its step."""

import json
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from agent_core.automation.workflows.checks import Known, faults_of
from agent_core.automation.workflows.definition import Approval, Step, Workflow
from agent_core.automation.workflows.document import BadWorkflow, Document, Path
from agent_core.automation.workflows.faults import Fault, nearest
from agent_core.errors import InvalidInput, TooLarge
from agent_core.text import shorten

MAX_FILE_BYTES = 64 * 1024
MAX_FAULTS = 20
# As other tools spell them.
SYNONYMS = {
    **dict.fromkeys(("args", "with", "params", "parameters", "input", "inputs"), "arguments"),
    "id": "name",
    "tool": "skill",
    "uses": "skill",
    "model": "tier",
    "then": "next",
    "default": "next",
}
SHAPES = {
    "missing": "It is required.",
    "model_type": "It should be a mapping, with a `key: value` on each line.",
    "dict_type": "It should be a mapping, with a `key: value` on each line.",
    "list_type": "It should be a list, with a `- ` before each item.",
    "string_type": "It should be text.",
    "int_type": "It should be a whole number, with no quotes.",
    "too_short": "It is empty.",
}


def decoded(data: bytes, most_bytes: int = MAX_FILE_BYTES) -> str:
    if len(data) > most_bytes:
        raise TooLarge(f"The file is larger than the limit of {most_bytes} bytes.")
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidInput(f"Line {line}: It is not UTF-8. Save the file in that encoding.") from None


def read_workflow(text: str, known: Known) -> Workflow:
    """Raises BadWorkflow, with a line for each fault."""
    document = Document(text)
    if not isinstance(document.value, dict):
        raise BadWorkflow("A workflow is a YAML mapping, with `name:` and `steps:`.")
    try:
        workflow = Workflow.model_validate(_tidied(document.value))
        if not (faults := list(faults_of(workflow, known))):
            return workflow
    except ValidationError as error:
        faults = list(_faults_in(error))
    faults.sort(key=lambda fault: document.line_of(fault[0]))
    lines = [_told(document, *fault) for fault in faults[:MAX_FAULTS]]
    more = [f"And {len(faults) - MAX_FAULTS} more."] if len(faults) > MAX_FAULTS else []
    raise BadWorkflow("\n".join([*lines, *more]))


def _tidied(fields: dict[str, Any]) -> dict[str, Any]:
    """An input is always an object, so that need not be said."""
    fields = {name: value for name, value in fields.items() if value is not None or name == "steps"}
    if isinstance(fields.get("input"), dict):
        fields["input"] = {"type": "object"} | fields["input"]
    return fields


def _faults_in(error: ValidationError) -> Iterator[Fault]:
    for detail in error.errors(include_url=False, include_input=False):
        path = detail["loc"]
        message = SHAPES.get(detail["type"], detail["msg"].removeprefix("Value error, ") + ".")
        if detail["type"] == "extra_forbidden":
            model = Workflow if len(path) == 1 else Approval if path[-2] == "approval" else Step
            meant = SYNONYMS.get(str(path[-1]), "")
            typed = meant if meant in model.model_fields else str(path[-1])
            message = f"Unknown key. {nearest(typed, model.model_fields)}"
        yield path, message.replace("Input should", "It should")


def _told(document: Document, path: Path, message: str) -> str:
    where = [f"Line {line}"] if (line := document.line_of(path)) else []
    if len(path) > 1 and path[0] == "steps":
        step = document.value["steps"][path[1]]
        name = step.get("name") if isinstance(step, dict) else None
        where.append(f"step {shorten(name, 48) if isinstance(name, str) else int(path[1]) + 1}")
        path = path[2:]
    if path:
        where.append(".".join(shorten(str(part), 48) for part in path))
    return f"{', '.join(where)}: {message}"
