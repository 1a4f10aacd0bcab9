"""The cookie that holds half of a console session's token.

Browsers send a host's cookies to all of its ports, and with requests that other pages cause. So the other
half, the proof, is kept by the page and sent as the bearer token. Neither half is worth anything alone.
"""

from starlette.requests import HTTPConnection
from starlette.responses import Response

from agent_core.identity.console import PROOF_PREFIX, join
from agent_core.identity.tokens import digest_of


def with_cookie_half(connection: HTTPConnection, token: str) -> str:
    """Any token but a console's proof is whole already."""
    if not token.startswith(PROOF_PREFIX):
        return token
    return join(token, connection.cookies.get(cookie_name(token), ""))


def set_cookie(connection: HTTPConnection, response: Response, proof: str, half: str, secs: int) -> None:
    # A proxy that ends TLS need not be a trusted one, but the browser says where the page is.
    secure = connection.url.scheme == "https" or connection.headers.get("origin", "").startswith("https:")
    response.set_cookie(
        cookie_name(proof), half, max_age=secs, secure=secure, httponly=True, samesite="strict"
    )


def cookie_name(proof: str) -> str:
    """A session's own, so that gateways on two ports of one host do not sign each other out."""
    return f"laneway_console_{digest_of(proof)[:8]}"
