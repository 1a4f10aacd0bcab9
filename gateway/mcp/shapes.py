"""A skill as a tool, and its output as a tool's result."""

import asyncio
from functools import partial
from typing import Any

from jsonschema import Draft202012Validator
from mcp import types
from pydantic_core import from_json

from agent_core.skills.files import File, left_out
from agent_core.skills.protocol import WRAPPED_TYPES, Skill
from agent_core.skills.toolbox import Output
from agent_core.text import Json

MAX_CHARS_ON_THE_LOOP = 1000
MISSHAPEN = (
    "{name} ran, but its result is not the data that it promises. If it was cut at skills.max_output_chars, "
    "ask for less. Here it is as text:\n{text}"
)


def tool_for(skill: Skill) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=skill.effect == "read",
        destructive_hint=skill.effect == "external",
        idempotent_hint=skill.effect != "external",
        open_world_hint=skill.effect == "external" or skill.untrusted,
    )
    return types.Tool(
        name=skill.name,
        description=skill.description,
        input_schema=skill.input_schema,
        output_schema=_output_schema(skill),
        annotations=hints,
    )


async def skill_result(output: Output, skill: Skill | None) -> types.CallToolResult:
    """A client that checks the schema would throw a misshapen result away, with the news that it ran."""
    if output["failed"] or skill is None or (schema := _output_schema(skill)) is None:
        return result_of(output)
    kind, value = _promised_type(skill), _data_in(output)
    if kind == "string" and not isinstance(value, str):
        value = output["text"]
    structured = value if kind == "object" else {"result": value}
    check = partial(Draft202012Validator(schema).is_valid, structured)
    is_large = output["is_json"] and len(output["text"]) > MAX_CHARS_ON_THE_LOOP
    if await asyncio.to_thread(check) if is_large else check():
        return _result(output, structured)
    return _result({**output, "text": MISSHAPEN.format(name=skill.name, text=output["text"]), "failed": True})


def result_of(output: Output) -> types.CallToolResult:
    value = _data_in(output)
    return _result(output, value if value is None or isinstance(value, dict) else {"result": value})


def _result(output: Output, structured: object = None) -> types.CallToolResult:
    text, failed = output["text"], output["failed"]
    files = [_content(number, file) for number, file in enumerate(output.get("files", []), 1)]
    content = [types.TextContent(text=text), *files] if text or not files else files
    return types.CallToolResult(content=content, structured_content=structured, is_error=failed)


def _promised_type(skill: Skill) -> str | None:
    kind = (skill.output_schema or {}).get("type")
    return kind if isinstance(kind, str) and (kind == "object" or kind in WRAPPED_TYPES) else None


def _output_schema(skill: Skill) -> Json | None:
    if (kind := _promised_type(skill)) in (None, "object"):
        return skill.output_schema if kind else None
    inner = dict(skill.output_schema or {})
    # References are resolved from the root.
    shared = {"$defs": inner.pop("$defs")} if "$defs" in inner else {}
    return {"type": "object", "properties": {"result": inner}, "required": ["result"], **shared}


def _data_in(output: Output) -> Any:
    try:
        return from_json(output["text"]) if output["is_json"] else None
    except ValueError:
        # It nests too deeply, or a scrubbed secret took part of the syntax with it.
        return None


def _content(number: int, file: File) -> types.ContentBlock:
    kind, uri = file["media_type"], f"attachment:{number}"
    if "text" in file:
        return types.EmbeddedResource(
            resource=types.TextResourceContents(uri=uri, mime_type=kind, text=file["text"])
        )
    if "base64" not in file:
        return types.TextContent(text=left_out(file))
    if kind.startswith("image/"):
        return types.ImageContent(data=file["base64"], mime_type=kind)
    if kind.startswith("audio/"):
        return types.AudioContent(data=file["base64"], mime_type=kind)
    return types.EmbeddedResource(
        resource=types.BlobResourceContents(uri=uri, mime_type=kind, blob=file["base64"])
    )
