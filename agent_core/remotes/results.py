"""What a remote tool answered, as what a skill returns."""

import base64
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import groupby
from typing import Any

from mcp import types
from pydantic_core import from_json, to_json

from agent_core.skills.protocol import WRAPPED_TYPES, Attachment, Returned, SkillError
from agent_core.text import Json

MAX_ATTACHMENTS = 16
MAX_BLOCKS = 200
MEDIA_TYPE = re.compile(r"[a-z0-9][a-z0-9.+-]{0,63}/[a-z0-9][a-z0-9.+-]{0,127}")


async def in_few_blocks(message: Any, call_next: Callable[[Any], Awaitable[Json]]) -> Json:
    """Middleware. The SDK checks each block on the loop, which takes seconds for a reply of small ones."""
    result = await call_next(message)
    if message.method != "tools/call" or not isinstance(written := result.get("content"), list):
        return result
    blocks: list[object] = []
    for is_text, group in groupby(written, _is_text):
        run = list(group)
        blocks += [_text_block("\n".join(block["text"] for block in run))] if is_text else run
        if len(blocks) > MAX_BLOCKS:
            blocks[MAX_BLOCKS:] = [_text_block(f"[What followed {MAX_BLOCKS} parts was left out.]")]
            break
    return result | {"content": list(map(_unadorned, blocks))}


def _unadorned(block: object) -> object:
    """Nothing reads these, and their lists can be as long."""
    if not isinstance(block, dict):
        return block
    return {key: value for key, value in block.items() if key not in ("annotations", "icons")}


def _is_text(block: object) -> bool:
    return isinstance(block, dict) and block.get("type") == "text" and isinstance(block.get("text"), str)


def _text_block(text: str) -> Json:
    return {"type": "text", "text": text}


def as_returned(result: types.CallToolResult, server: str, schema: Json | None) -> Returned:
    parts = list(map(_part, result.content))
    text = "\n".join(part for part in parts if isinstance(part, str))
    data = result.structured_content
    if result.is_error:
        # Its ids and its advice are not Laneway's.
        said = text or (_as_json(data) if data else "The tool failed.")
        raise SkillError(f"The MCP server {server} says: {said}")
    if schema and schema.get("type") in WRAPPED_TYPES and isinstance(data, dict):
        data = data.get("result")
    attachments = tuple(part for part in parts if isinstance(part, Attachment))
    kept = attachments[:MAX_ATTACHMENTS]
    if schema and isinstance(data, str):
        return Returned(data or "Done.", attachments=kept)
    # Beside data that was not promised, the text may say more than the data does.
    if data is not None and (schema or not text or _spells(text, data)):
        return Returned(_as_json(data), is_json=True, attachments=kept)
    if left_out := len(attachments) - len(kept):
        text += f"\n[{left_out} more attachments were left out.]"
    return Returned(text if text or kept else "Done.", attachments=kept)


def _as_json(data: object) -> str:
    return to_json(data, inf_nan_mode="null").decode()


def _spells(text: str, data: object) -> bool:
    with suppress(ValueError):
        return bool(from_json(text) == data)
    return False


def _part(block: types.ContentBlock) -> str | Attachment:
    if isinstance(block, types.TextContent):
        return block.text
    if isinstance(block, types.ResourceLink):
        return f"{block.name}: {block.uri}" + (f" ({block.description})" if block.description else "")
    if not isinstance(block, types.EmbeddedResource):
        return _decoded(block.data, block.mime_type)
    if isinstance(resource := block.resource, types.TextResourceContents):
        return resource.text
    return _decoded(resource.blob, resource.mime_type)


def _decoded(encoded: str, declared: str | None) -> str | Attachment:
    try:
        data = base64.b64decode(encoded)
    except ValueError:
        return "[An attachment was left out, since it is not base64.]"
    kind = (declared or "").partition(";")[0].strip().lower()
    # As text it is scrubbed of secrets, and the agent can read it.
    if kind.startswith("text/") or kind == "application/json":
        return data.decode(errors="replace")
    return Attachment(data, kind if MEDIA_TYPE.fullmatch(kind) else "application/octet-stream")
