"""What a gateway refuses, as errors that are safe to print."""

from contextlib import suppress

import orjson
from yarl import URL

from agent_core.errors import LanewayError
from agent_core.text import Json
from gateway.cli.replay import printable

HTTP_SECS = 15
TOO_MANY_REQUESTS, SERVER_ERROR = 429, 500


class Passing(LanewayError):
    """Trying again may help."""

    code = "unavailable"


def unreachable(url: URL | None, cause: Exception) -> Passing:
    reason = printable(str(cause)).rstrip(".") or "it did not answer in time"
    return Passing(f"Cannot reach {url or 'the gateway'}: {reason}.", code="unreachable")


def refusal_of(status: int, body: bytes) -> LanewayError:
    kind = Passing if status >= SERVER_ERROR or status == TOO_MANY_REQUESTS else LanewayError
    with suppress(ValueError, KeyError, TypeError):
        told = orjson.loads(body)
        return kind(printable(told["error"]), code=printable(told["code"]))
    return kind(f"The answer was HTTP {status}, and not Laneway's. Check the address.", code="bad_gateway")


def error_of(frame: Json) -> LanewayError:
    return LanewayError(printable(frame["message"]), code=printable(frame["code"].lower()))
