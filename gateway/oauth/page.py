"""The consent page. It runs no script, loads nothing and cannot be framed."""

import asyncio
import secrets
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from starlette.responses import HTMLResponse, Response

from agent_core.errors import LanewayError
from gateway.errors import status_of
from gateway.oauth.asking import Asking

if TYPE_CHECKING:
    from jinja2 import Template

# No form-action: Chromium would hold it against each redirect that the client's own callback makes.
POLICY = "default-src 'none'; style-src 'nonce-{nonce}'; base-uri 'none'; frame-ancestors 'none'"


async def consent_page(asking: Asking, error: LanewayError | None = None) -> Response:
    return await _page(asking, error, action=f"?{urlencode(asking.fields)}")


async def refusal_page(asking: Asking | None, error: LanewayError) -> Response:
    """A link and not a redirect, or anyone who registers could bounce visitors off this site."""
    back = asking.answer(error=error.code, error_description=error.message) if asking else None
    return await _page(asking, error, back=back)


async def _page(
    asking: Asking | None, error: LanewayError | None, *, action: str | None = None, back: str | None = None
) -> Response:
    nonce = secrets.token_urlsafe(16)
    template = await asyncio.to_thread(_template)
    headers = {
        "Content-Security-Policy": POLICY.format(nonce=nonce),
        "X-Frame-Options": "DENY",
        # With no-referrer, browsers send the form with `Origin: null`, which the guard refuses.
        "Referrer-Policy": "same-origin",
    }
    if error and error.retry_after:
        headers["Retry-After"] = str(error.retry_after)
    html = template.render(asking=asking, error=error, action=action, back=back, nonce=nonce)
    return HTMLResponse(html, status_of(error) if error else 200, headers)


@cache
def _template() -> "Template":
    from jinja2 import StrictUndefined, Template

    source = (files(__package__) / "page.html").read_text(encoding="utf-8")
    template: Template = Template(source, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return template
