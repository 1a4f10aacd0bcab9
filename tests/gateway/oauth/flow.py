"""An OAuth client and its user, one HTTP request at a time, each to the next replica."""

import asyncio
import base64
import hashlib
import html
import re
import secrets
from itertools import cycle
from urllib.parse import parse_qsl, urlsplit

from agent_core.config.secret_key import read_secret_key
from agent_core.identity.pairing import Pairing
from agent_core.identity.principals import Grant, Role, Scope
from agent_core.store.store import Store

PUBLIC_URL = "https://bot.example"
CALLBACK = "https://client.example/callback"


def pairing_code(site, principal):
    """As `laneway pair --for oauth` does, without a process's start-up for each test."""

    async def open_code():
        store = Store(site.redis_url)
        try:
            pairing = Pairing(store, read_secret_key(site.home))
            return await pairing.open_for_oauth(Grant.of(principal, Role.OWNER, [Scope.MCP]))
        finally:
            await store.close()

    return asyncio.run(open_code())


def query_of(address):
    return dict(parse_qsl(urlsplit(address).query))


def attribute(page, name):
    found = re.search(rf' {name}="([^"]*)"', page.text)
    return found and html.unescape(found[1])


def refusal(reply):
    return reply.status_code, reply.json()["error"]


def given(fields):
    return {name: value for name, value in fields.items() if value is not None}


class Flow:
    def __init__(self, site, replicas=None, redirect_uri=CALLBACK, name="Test client"):
        self.site, self.redirect_uri = site, redirect_uri
        self.principal = f"user-{secrets.token_hex(4)}"
        self.verifier = secrets.token_urlsafe(48)
        self._replicas = cycle(replicas or site.replicas)
        self.client_id = self.register(client_name=name, redirect_uris=[redirect_uri]).json()["client_id"]

    def request(self, method, path, **options):
        return next(self._replicas).http.request(method, path, **options)

    def register(self, **metadata):
        return self.request("POST", "/oauth/register", json=metadata)

    def query(self, **changes):
        challenge = base64.urlsafe_b64encode(hashlib.sha256(self.verifier.encode()).digest())
        usual = {
            "response_type": "code",
            "client_id": self.client_id,
            "redirect_uri": self.redirect_uri,
            "code_challenge": challenge.decode().rstrip("="),
            "code_challenge_method": "S256",
            "state": "a state & more",
        }
        return given(usual | changes)

    def page(self, **changes):
        return self.request("GET", "/oauth/authorize", params=self.query(**changes))

    def answer(self, code, decision="allow", headers=None, **changes):
        form = {"decision": decision, "code": code}
        query = self.query(**changes)
        return self.request("POST", "/oauth/authorize", params=query, data=form, headers=headers)

    def pairing_code(self):
        return pairing_code(self.site, self.principal)

    def consent(self, **changes):
        return query_of(self.answer(self.pairing_code(), **changes).headers["Location"])["code"]

    def trade(self, code, **changes):
        form = {"code": code, "code_verifier": self.verifier, "redirect_uri": self.redirect_uri}
        return self._token({"grant_type": "authorization_code"} | form | changes)

    def refresh(self, tokens, **changes):
        return self._token(
            {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"]} | changes
        )

    def _token(self, form):
        return self.request("POST", "/oauth/token", data=given({"client_id": self.client_id} | form))

    def tokens(self):
        return self.trade(self.consent()).raise_for_status().json()

    def revoke(self, token, **changes):
        form = {"token": token, "client_id": self.client_id} | changes
        return self.request("POST", "/oauth/revoke", data=form)

    def admitted(self, token):
        """By /mcp, which checks the token first and then refuses this body."""
        reply = self.request("POST", "/mcp", headers={"Authorization": f"Bearer {token}"}, content=b"{")
        return {400: True, 401: False}[reply.status_code]

    def listed(self):
        return [row for row in self.site.cli("token", "list") if row["principal"] == self.principal]
