"""The skill http_request, which can send a secret to the host that it is bound to."""

import json
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Annotated

from pydantic import BeforeValidator

from agent_core.egress.addresses import Address, HostPattern
from agent_core.egress.client import Egress, Request, Response
from agent_core.egress.urls import destination, parse_url
from agent_core.identity.principals import Role
from agent_core.paging import Pager
from agent_core.skills.function import FunctionSkill
from agent_core.skills.protocol import Skill, SkillContext, SkillError
from agent_core.text import shorten, well_formed
from agent_core.vault.vault import BoundSecret
from agent_core.web.answers import egress_errors_as_skill_errors, is_text, text_of

Secrets = Mapping[str, BoundSecret]
OPENING = re.compile(r"\{\{\s*secret:")
PLACEHOLDER = re.compile(r"\{\{\s*secret:([^{}]*)\}\}")
AS_IN_THE_CONFIG = re.compile(r"(?:^|\s)secret:\w")
# Models often give a JSON body as the object itself.
Body = Annotated[
    str, BeforeValidator(lambda body: json.dumps(body) if isinstance(body, dict | list) else body)
]
MAX_HEADERS = 50
MAX_HEADER_CHARS = 16_384
MAX_SHOWN_HEADER_CHARS = 2000


def request_skill(egress: Egress, bound: Callable[[], Awaitable[Secrets]], pager: Pager) -> Skill:
    async def http_request(
        url: str,
        context: SkillContext,
        method: str = "GET",
        headers: dict[str, str] = {},  # noqa: B006 - never changed, and its schema is half that of None
        body: Body = "",
    ) -> str:
        """Send an HTTP request. A header's value may hold {{secret:NAME}}; a wrong NAME lists the secrets."""
        if len(headers) > MAX_HEADERS or sum(map(len, headers.values())) > MAX_HEADER_CHARS:
            raise SkillError(f"The limit is {MAX_HEADERS} headers, of {MAX_HEADER_CHARS} characters in all.")
        if any(map(OPENING.search, (url, body, *headers))):
            raise SkillError("A secret can stand only in a header's value.")
        for rest in (PLACEHOLDER.sub("", value) for value in headers.values()):
            if OPENING.search(rest) or AS_IN_THE_CONFIG.search(rest):
                raise SkillError("Write a secret as {{secret:NAME}}.")
        if body and "content-type" not in map(str.lower, headers):
            kind = "application/json" if body.lstrip().startswith(("{", "[")) else "text/plain; charset=utf-8"
            headers = headers | {"Content-Type": kind}
        request = Request(url, method.upper(), headers, body.encode())
        with egress_errors_as_skill_errors():
            if any(map(OPENING.search, headers.values())):
                if context.role is not Role.OWNER:
                    raise SkillError("Only an owner can use a secret.")
                secrets = await bound()
                # Egress does not search the filled headers, so what the model wrote is searched here.
                await egress.refuse_secrets(*(PLACEHOLDER.sub("", value) for value in headers.values()))
                request = _with_secrets(request, secrets)
            response = await egress.send(request)
        url = shorten(pager.redact(str(response.url)), 500)
        return await pager.beginning(_shown(response, url, hide_cookies=bool(request.secret_headers)))

    timeout_secs = egress.settings.timeout_secs + 20
    return FunctionSkill(http_request, "external", "http_request", untrusted=True, timeout_secs=timeout_secs)


def _with_secrets(request: Request, secrets: Secrets) -> Request:
    url = parse_url(request.url)
    host, port = destination(url)

    def fill(placeholder: re.Match[str]) -> str:
        name = placeholder[1].strip()
        if name not in secrets:
            known = "; ".join(f"{name} for {', '.join(each.hosts)}" for name, each in secrets.items())
            raise SkillError(f"No secret of that name is bound to a host. There are: {known or 'none'}.")
        if not any(_covers(each, host, port) for each in secrets[name].hosts):
            raise SkillError(f"{name} may be sent only to {', '.join(secrets[name].hosts)}.")
        return secrets[name].value

    plain = {name: value for name, value in request.headers.items() if not OPENING.search(value)}
    filled = {}
    for name, value in request.headers.items():
        if name.lower() == "range":
            # Part of an echoed secret would pass redaction.
            raise SkillError("A request with a secret cannot ask for a Range.")
        if name not in plain:
            filled[name] = PLACEHOLDER.sub(fill, value)
    return replace(request, headers=plain, secret_headers=filled)


def _covers(binding: str, host: Address | str, port: int) -> bool:
    try:
        return HostPattern.parse(binding).covers(host, port)
    except ValueError:
        return False


def _shown(response: Response, url: str, *, hide_cookies: bool) -> str:
    """A cookie given in return for a secret may be worth as much."""
    lines = [f"HTTP {response.status} from {url}"]
    lines += [
        f"{name}: {value}"
        for name, value in response.headers.items()
        if len(value) <= MAX_SHOWN_HEADER_CHARS and not (hide_cookies and name.lower() == "set-cookie")
    ]
    try:
        body = text_of(response) if is_text(response) or not response.body else None
    except SkillError:
        # The request has had its effect, and so must not be reported as failed.
        body = None
    head = well_formed("\n".join(lines))
    return f"{head}\n\n{f'[{len(response.body)} bytes that are not text]' if body is None else body}"
