"""Puts into words an HTTP response that is not MCP: the gateway's refusal, or a proxy's page."""

from http.client import responses

from aiohttp import ClientResponse

from agent_core.text import shorten
from gateway.mcp.bridge.access import MAKE_A_TOKEN
from gateway.mcp.bridge.messages import Failure

MAY_HAVE_RUN = "The request may have run, and was not sent again."
NOT_SENT = "The request was not sent."
NEW_TOKEN = f"`{MAKE_A_TOKEN}` makes one for the bridge."
FIXES = {"unauthorized": NEW_TOKEN, "missing_scope": NEW_TOKEN}
MAX_QUOTED = 500


def refusal(response: ClientResponse, body: object) -> Failure:
    status = f"{response.status} {responses.get(response.status, '')}".strip()
    match body:
        case _ if response.status in range(300, 400):
            # A login page's query is of no use here, and may hold a secret.
            target = shorten(response.headers.get("Location", "nowhere").partition("?")[0], MAX_QUOTED)
            code, advice = "redirected", "If that is the gateway, pass it as --url."
            cause = f"{response.url} redirects to {target}, and the token does not follow redirects."
        case {"error": str(error), "code": str(code)}:
            cause = f"The gateway answered {status}: {shorten(error, MAX_QUOTED)}"
            advice = FIXES.get(code, "")
        case _:
            code = "not_mcp"
            cause = f"{response.url} answered {status}, and not in MCP."
            advice = (
                f"A proxy may have lost the gateway. {MAY_HAVE_RUN}"
                if response.status >= 500
                else "Check the address, and any proxy in front of the gateway."
            )
    details = {"status": response.status}
    wait = response.headers.get("Retry-After", "")
    if wait.isdecimal() and len(wait) < 10:
        details["retry_after"] = int(wait)
        advice += f" Try again in {wait} seconds."
    return Failure(f"{cause} {advice.strip()}".strip(), code, details=details)
