"""The headers in which revision 2026-07-28 repeats parts of a request for proxies."""

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping

from agent_core.text import Json
from gateway.mcp.bridge.messages import Message, member

VERSION_HEADER = "MCP-Protocol-Version"
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
NAMED_BY = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
BASE64_START, BASE64_END = "=?base64?", "?="
Mirrored = Mapping[str, tuple[str, ...]]  # a header's name, and the path of its argument


def stated_version(message: Message) -> str | None:
    """Older revisions state theirs once, in `initialize`."""
    version = member(message.params, "_meta").get(VERSION_KEY)
    return version if isinstance(version, str) else None


def request_headers(message: Message, agreed_version: str | None = None) -> dict[str, str]:
    version = stated_version(message)
    if version is None:
        return {VERSION_HEADER: _encoded(agreed_version)} if agreed_version else {}
    headers = {VERSION_HEADER: _encoded(version), "Mcp-Method": _encoded(message.method)}
    if message.method in NAMED_BY and isinstance(name := message.params.get(NAMED_BY[message.method]), str):
        headers["Mcp-Name"] = _encoded(name)
    return headers


def mirrored_arguments(schema: Json, path: tuple[str, ...] = ()) -> Iterator[tuple[str, tuple[str, ...]]]:
    properties = member(schema, "properties")
    for key in properties:
        inner = member(properties, key)
        if isinstance(name := inner.get("x-mcp-header"), str) and HEADER_NAME.fullmatch(name):
            yield f"Mcp-Param-{name}", (*path, key)
        yield from mirrored_arguments(inner, (*path, key))


def argument_headers(mirrored: Mirrored, arguments: Json) -> dict[str, str]:
    headers = {}
    for header, (*parents, key) in mirrored.items():
        holder = arguments
        for parent in parents:
            holder = member(holder, parent)
        match holder.get(key):
            case bool(value):
                headers[header] = "true" if value else "false"
            case str(value) | int(value) | float(value):
                headers[header] = _encoded(str(value))
    return headers


def _encoded(value: str) -> str:
    looks_encoded = value.startswith(BASE64_START) and value.endswith(BASE64_END)
    if value.isascii() and value.isprintable() and value == value.strip() and not looks_encoded:
        return value
    return BASE64_START + b64encode(value.encode(errors="replace")).decode() + BASE64_END
