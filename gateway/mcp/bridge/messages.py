"""JSON-RPC messages, read no further than routing them needs.

This uses json, not orjson, which rounds large integers and refuses half a surrogate pair, id and all.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from agent_core.text import Json

PARSE_ERROR, INVALID_REQUEST, INTERNAL_ERROR, HEADER_MISMATCH = -32700, -32600, -32603, -32020
END_BYTES = 512
MAX_DEPTH = 256
RequestId = str | int

_ID = rb'"id"\s*:\s*(-?\d+|"[^"\\]*")'
_SHORT_MEMBER = rb'"(?:jsonrpc|method)"\s*:\s*"[^"\\]*"'
_ID_FIRST = re.compile(rb"^\s*\{\s*(?:%s\s*,\s*)*%s\s*," % (_SHORT_MEMBER, _ID))
_ID_LAST = re.compile(rb",\s*%s\s*(?:,\s*%s\s*)*\}\s*$" % (_ID, _SHORT_MEMBER))


class Failure(Exception):
    """Why the bridge answers in the gateway's place. `code` is a stable word, and `number` JSON-RPC's."""

    def __init__(
        self, message: str, code: str, number: int = INTERNAL_ERROR, details: Json | None = None
    ) -> None:
        super().__init__(message)
        self.code = code
        self.number = number
        self.details = details or {}

    def answer(self, request_id: RequestId | None) -> Json:
        error = {"code": self.number, "message": str(self), "data": {"code": self.code, **self.details}}
        return {"jsonrpc": "2.0", "id": request_id, "error": error}


@dataclass(frozen=True, eq=False)
class Message:
    """From the client. `id` is None unless it is a request; `body` is what the gateway is sent."""

    id: RequestId | None
    method: str
    params: Json
    body: bytes

    @classmethod
    def of(cls, value: object, body: bytes | None = None) -> "Message":
        if not (
            isinstance(value, dict)
            and value.get("jsonrpc") == "2.0"
            and isinstance(value.get("method"), str)
            and ("id" not in value or id_under(value, "id") is not None)
        ):
            raise Failure(
                "This is not a JSON-RPC request or notification.", "invalid_request", INVALID_REQUEST
            )
        return cls(value.get("id"), value["method"], member(value, "params"), body or encode(value))

    @property
    def key(self) -> object:
        """What tells it from the other open messages."""
        return self if self.id is None else self.id


def id_under(value: object, name: str) -> RequestId | None:
    found = value.get(name) if isinstance(value, dict) else None
    return found if type(found) in (str, int) else None


def member(value: object, name: str) -> Json:
    """The object under `name`, or an empty one."""
    found = value.get(name) if isinstance(value, dict) else None
    return found if isinstance(found, dict) else {}


def decode(data: bytes) -> Any:
    """None if it is not JSON, or is so deep that encoding it again could exhaust the stack."""
    with suppress(ValueError, RecursionError):
        value = json.loads(data.decode("utf-8-sig", "replace"))
        level = [value]
        for _ in range(MAX_DEPTH + 1):
            containers = (each for each in level if isinstance(each, dict | list))
            level = [
                inner for each in containers for inner in (each.values() if isinstance(each, dict) else each)
            ]
            if not level:
                return value
    return None


def encode(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def id_at_an_end(line: bytes) -> RequestId | None:
    """The id of a line that cannot be parsed, whose sender would otherwise wait for ever."""
    found = _ID_FIRST.match(line[:END_BYTES]) or _ID_LAST.search(line[-END_BYTES:])
    return decode(found[1]) if found else None
