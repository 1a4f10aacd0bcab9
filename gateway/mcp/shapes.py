"""A skill as a tool, and its output as a tool's result."""

from mcp import types
from pydantic_core import from_json

from agent_core.skills.files import File, left_out
from agent_core.skills.protocol import Skill
from agent_core.skills.toolbox import Output
from agent_core.text import Json

# Older revisions of MCP take only an object as a structured result, so these go in one.
WRAPPED: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
}
MISSHAPEN = (
    "{name} ran, but its result is not the data that it promises. It may have been cut at the limit on "
    "output. Here it is as text:\n{text}"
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


def result_of(output: Output, skill: Skill | None = None) -> types.CallToolResult:
    text, failed, structured = output["text"], output["failed"], None
    if not failed:
        promised = _promised_type(skill) if skill else None
        structured = _structured(output, promised)
        # A client that checks the schema would otherwise throw the whole result away.
        if skill and promised and structured is None:
            text, failed = MISSHAPEN.format(name=skill.name, text=text), True
    files = [_content(number, file) for number, file in enumerate(output.get("files", []), 1)]
    content = [types.TextContent(text=text), *files] if text or not files else files
    return types.CallToolResult(content=content, structured_content=structured, is_error=failed)


def _promised_type(skill: Skill) -> str | None:
    kind = (skill.output_schema or {}).get("type")
    return kind if isinstance(kind, str) and (kind == "object" or kind in WRAPPED) else None


def _output_schema(skill: Skill) -> Json | None:
    if (kind := _promised_type(skill)) in (None, "object"):
        return skill.output_schema if kind else None
    inner = dict(skill.output_schema or {})
    # References are resolved from the root.
    shared = {"$defs": inner.pop("$defs")} if "$defs" in inner else {}
    return {"type": "object", "properties": {"result": inner}, "required": ["result"], **shared}


def _structured(output: Output, promised: str | None) -> Json | None:
    try:
        value = from_json(output["text"]) if output["is_json"] else None
    except ValueError:
        # It nests too deeply, or a scrubbed secret took part of the syntax with it.
        value = None
    if promised == "string":
        return {"result": value if isinstance(value, str) else output["text"]}
    if promised in WRAPPED:
        return {"result": value} if isinstance(value, WRAPPED[promised]) else None
    if isinstance(value, dict):
        return value
    return None if promised or value is None else {"result": value}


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
