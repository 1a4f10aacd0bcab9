"""The parameters of an OAuth request, from its query or its form."""

from collections.abc import Mapping
from urllib.parse import parse_qsl

from starlette.requests import Request

from agent_core.errors import InvalidInput
from gateway.guards.bodies import SMALL_BODY_BYTES, read_body
from gateway.guards.issuer import Issuer

FORM = "application/x-www-form-urlencoded"
MAX_FIELDS = 50


def parse_fields(encoded: bytes) -> dict[str, str]:
    """An empty one counts as left out (RFC 6749, 3.1)."""
    try:
        pairs = parse_qsl(encoded.decode(), errors="strict", max_num_fields=MAX_FIELDS)
    except ValueError:
        raise InvalidInput(f"Send at most {MAX_FIELDS} parameters, in UTF-8.") from None
    if len(fields := dict(pairs)) < len(pairs):
        raise InvalidInput("A parameter is given twice.")
    return fields


async def read_form(request: Request) -> dict[str, str]:
    body = await read_body(request, SMALL_BODY_BYTES)
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != FORM:
        raise InvalidInput(f"Send the parameters as {FORM}.")
    return parse_fields(body)


def required(fields: Mapping[str, str], name: str) -> str:
    if name not in fields:
        raise InvalidInput(f"The parameter {name} is missing.")
    return fields[name]


def check_resource(fields: Mapping[str, str], issuer: Issuer) -> None:
    """Clients of MCP's revision 2025-03-26 name none."""
    if "resource" in fields and not issuer.serves(fields["resource"]):
        raise InvalidInput(f"The only resource here is {issuer.resource}.", code="invalid_target")
