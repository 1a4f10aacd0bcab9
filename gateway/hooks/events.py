"""Reads a verified body as an event. Whatever the sender signed is an event, so nothing is refused here."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import unquote_plus

from agent_core.text import NotJson
from gateway.hooks.settings import HookSettings

FORM_FIELD = "payload="


@dataclass(frozen=True)
class Event:
    kind: str
    payload: object
    text: str

    @property
    def variables(self) -> dict[str, object]:
        return {"event": self.kind, "payload": self.payload}


def read_event(hook: HookSettings, headers: Mapping[str, str], body: bytes) -> Event:
    text = body.decode(json.detect_encoding(body), "replace")
    # Told by the signed bytes, since Content-Type is not signed.
    if hook.scheme == "github" and text.startswith(FORM_FIELD):
        text = unquote_plus(text.removeprefix(FORM_FIELD).partition("&")[0])
    payload = _parse(text)
    kind = None
    if hook.scheme == "github":
        kind = headers.get("x-github-event")
    elif hook.scheme == "standard" and isinstance(payload, dict):
        kind = payload.get("type")
    return Event(kind if isinstance(kind, str) else "", payload, text)


def event_in(kind: str, text: str) -> Event:
    """One that was read before, and stored."""
    return Event(kind, _parse(text), text)


def _parse(text: str) -> object:
    # Not orjson, which refuses the half emoji that a sender leaves when it shortens a text.
    try:
        # A callback written in Python makes the parser let go of the GIL, so the event loop keeps running.
        return json.loads(text, strict=False, object_hook=lambda fields: fields)
    except (ValueError, RecursionError):
        return NotJson(text)
