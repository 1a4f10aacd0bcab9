"""/v1/notifications and /v1/timezone: a principal's own with the scope `chat`, and another's with `admin`."""

import secrets
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field
from starlette.requests import Request
from starlette.responses import Response

from agent_core.automation.notifications.quiet import FOR_GOOD
from agent_core.automation.notifications.service import MAX_TEXT_CHARS, Notifications
from agent_core.automation.zones import zone_meant
from agent_core.errors import InvalidInput
from agent_core.identity.principals import Scope
from agent_core.kits.automation.notifications import notifications_of
from agent_core.store.keys import as_address
from agent_core.text import iso_time
from agent_core.turn.inbound import MAX_KEY_CHARS
from gateway.api.admin_access import note_access
from gateway.api.edge import Edge
from gateway.api.operation import Answer, Operation, Parameter
from gateway.errors import MissingScope, json_response
from gateway.guards.bodies import SMALL_BODY_BYTES, header_text, parse_object, read_body, validate
from gateway.guards.tokens import bearer_token, token_digest

MAX_NAME_CHARS = 256


class Whose(BaseModel):
    model_config = ConfigDict(extra="forbid")

    principal: str = Field("", max_length=MAX_NAME_CHARS, pattern=r"^[!-~]*$")


class NewNotification(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    text: str = Field(
        max_length=MAX_TEXT_CHARS,
        json_schema_extra={"pattern": r"[^ \t\r\n]"},
        examples=["The build is done."],
    )
    markdown: bool = Field(default=False, description="Otherwise the text is shown as it is.")


class Notification(BaseModel):
    id: str
    chats: list[str] = Field(description="The principal's chats at this moment.")
    held: bool = Field(description="It is quiet there now.")
    held_until: str | None = Field(description="Null if it is not held, or held until `/dnd clear`.")
    idempotent: Literal[True] | None = None


class NewZone(BaseModel):
    model_config = ConfigDict(extra="forbid")

    timezone: str = Field(max_length=64, description="An IANA name.", examples=["Europe/Berlin"])


class Zone(BaseModel):
    timezone: str
    chosen: bool = Field(description="False while it is `automation.timezone`.")
    local_time: str


async def send_notification(edge: Edge, request: Request) -> Response:
    sender, reader = await _admitted(edge, request)
    body = validate(NewNotification, parse_object(await read_body(request, SMALL_BODY_BYTES)))
    key = header_text(request, "x-idempotency-key") or header_text(request, "idempotency-key")
    if key and len(key) > MAX_KEY_CHARS:
        raise InvalidInput(f"An idempotency key has at most {MAX_KEY_CHARS} characters.")
    sent = await _notifications(edge).send(
        sender,
        reader,
        body.text,
        literal=not body.markdown,
        key=key or secrets.token_hex(12),
        key_secs=edge.settings.idempotency_ttl_secs,
    )
    until = sent.quiet_until
    shown = {
        "id": sent.id,
        "chats": sent.chats,
        "held": until is not None,
        "held_until": iso_time(until) if until and until != FOR_GOOD else None,
    }
    return json_response(shown | ({"idempotent": True} if sent.repeat else {}), 202)


async def get_timezone(edge: Edge, request: Request) -> Response:
    _, principal = await _admitted(edge, request)
    return await _zone_of(edge, principal)


async def set_timezone(edge: Edge, request: Request) -> Response:
    _, principal = await _admitted(edge, request)
    body = validate(NewZone, parse_object(await read_body(request, SMALL_BODY_BYTES)))
    await _notifications(edge).preferences.set_zone(principal, zone_meant(body.timezone))
    return await _zone_of(edge, principal)


async def _admitted(edge: Edge, request: Request) -> tuple[str, str]:
    """The caller, and the principal that it acts on."""
    caller = await edge.gate.identify(token_digest(bearer_token(request)))
    own = caller.principal.name
    whose = as_address(request.query_params.get("principal", "")) or own
    if (scope := Scope.CHAT if whose == own else Scope.ADMIN) not in caller.scopes:
        raise MissingScope(f"This token lacks the scope `{scope}`.")
    validate(Whose, dict(request.query_params))
    if whose != own:
        await note_access(edge, request, own, whose)
    return own, whose


async def _zone_of(edge: Edge, principal: str) -> Response:
    zones = edge.runtime.services.zones
    zone = zones.or_default(chosen := await zones.chosen_by(principal))
    now = datetime.now(zone).isoformat(timespec="seconds")
    return json_response({"timezone": zone.key, "chosen": chosen is not None, "local_time": now})


def _notifications(edge: Edge) -> Notifications:
    return notifications_of(edge.runtime.services, edge.runtime.settings)


WHOSE = Parameter(
    "principal",
    "query",
    "Another principal, for the scope `admin`. It is logged.",
    {"type": "string", "maxLength": MAX_NAME_CHARS, "pattern": "^[!-~]*$"},
)
KEY_SCHEMA = {"type": "string", "maxLength": MAX_KEY_CHARS}
FOR_ALL = {400: Answer("The request is not valid."), 503: Answer("Redis is away.")}
WITH_BODY = {408: Answer("The request did not arrive in time."), 413: Answer("The body is over 64 KiB.")}
ZONE = {200: Answer("The zone, and the time there.", Zone), **FOR_ALL}
OPERATIONS = [
    Operation(
        "POST",
        "/v1/notifications",
        send_notification,
        "Send a message to a principal's chats, with no model call. It waits out their quiet hours.",
        {
            202: Answer("Stored.", Notification),
            409: Answer("The principal has no chat."),
            422: Answer("The idempotency key was first used with another text."),
            429: Answer("Over the hourly limit, or too many are held."),
            **FOR_ALL,
            **WITH_BODY,
            503: Answer("Redis is away, or too many messages are waiting."),
        },
        token="required",
        body=NewNotification,
        parameters=[
            WHOSE,
            Parameter("X-Idempotency-Key", "header", "A repeat sends nothing.", KEY_SCHEMA),
            Parameter("Idempotency-Key", "header", "Used when X-Idempotency-Key is absent."),
        ],
    ),
    Operation(
        "GET", "/v1/timezone", get_timezone, "Show a principal's time zone.", ZONE, "required", [WHOSE]
    ),
    Operation(
        "PUT",
        "/v1/timezone",
        set_timezone,
        "Set a principal's time zone.",
        {**ZONE, **WITH_BODY},
        token="required",
        body=NewZone,
        parameters=[WHOSE],
    ),
]
