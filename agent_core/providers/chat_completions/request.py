"""The transcript's view, written as Chat Completions messages."""

import re

import orjson

from agent_core.providers.protocol import ModelRequest
from agent_core.sessions.transcript import Entry, ModelStep, SkillCall, UserMessage
from agent_core.text import Json


def encode_request(request: ModelRequest, source: str) -> Json:
    trusted_source = source if request.with_opaque else None
    messages = [_message(entry, trusted_source) for entry in request.entries]
    body: Json = {"messages": [{"role": "system", "content": request.system}, *messages]}
    if request.tools:
        body["tools"] = [
            {
                "type": "function",
                "function": {
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": tool.input_schema,
                },
            }
            for tool in request.tools
        ]
    return body


def _message(entry: Entry, source: str | None) -> Json:
    if entry["role"] == "user":
        return {"role": "user", "content": _with_photos(entry) if "photos" in entry else entry["text"]}
    if entry["role"] == "skill":
        text = f"Error: {entry['text']}" if entry["failed"] else entry["text"]
        return {"role": "tool", "tool_call_id": entry["call_id"], "content": text}
    if entry["calls"] or "opaque" in entry:
        return _assistant(entry, source)
    return {"role": "assistant", "content": entry["text"] or None}


def _with_photos(message: UserMessage) -> str | list[Json]:
    photos: list[Json] = [
        {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{photo}"}}
        for photo in message["photos"]
    ]
    if not photos:
        return message["text"]
    return [{"type": "text", "text": message["text"]}, *photos] if message["text"] else photos


def _assistant(step: ModelStep, source: str | None) -> Json:
    opaque = step.get("opaque")
    kept = opaque["data"] if opaque and opaque["source"] == source else {}
    message = {"role": "assistant", "content": step["text"] or None, **kept.get("message", {})}
    if step["calls"]:
        extras = kept.get("calls") or [{}] * len(step["calls"])
        message["tool_calls"] = [
            _call(call) | extra for call, extra in zip(step["calls"], extras, strict=True)
        ]
    return message


def _call(call: SkillCall) -> Json:
    """Servers refuse a history with a malformed call, even one that their own model wrote."""
    try:
        is_object = isinstance(orjson.loads(call["arguments"]), dict)
    except ValueError:
        is_object = False
    name = re.sub(r"[^a-zA-Z0-9_-]", "_", call["name"])[:64] or "unnamed"
    function = {"name": name, "arguments": call["arguments"] if is_object else "{}"}
    return {"id": call["id"], "type": "function", "function": function}
