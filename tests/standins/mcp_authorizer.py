"""An OAuth 2.1 server for the MCP stand-in. It insists on PKCE and an audience, and rotates refresh tokens.

As real ones do, it takes a refresh token that is used twice for a stolen one, and ends the grant.
"""

import base64
import hashlib
import json
import secrets
import threading
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.standins.mcp_server import JsonExchange, LoopbackServer


class _Exchange(JsonExchange):
    def do_GET(self):  # noqa: N802
        url = urlsplit(self.path)
        if url.path == "/.well-known/oauth-authorization-server":
            self.reply(200, self.server.metadata)
        elif url.path == "/authorize":
            self._authorize(dict(parse_qsl(url.query)))
        else:
            self.reply(404)

    def _authorize(self, query):
        server = self.server
        client = server.clients.get(query["client_id"], {"redirect_uris": []})
        if query["redirect_uri"] not in client["redirect_uris"] or query["code_challenge_method"] != "S256":
            return self.reply(400)
        server.codes[code := secrets.token_hex(12)] = query
        answer = {"code": code} if server.consents else {"error": "access_denied"}
        back = urlencode(answer | {"state": query["state"], "iss": server.origin})
        return self.reply(302, None, {"Location": f"{query['redirect_uri']}?{back}"})

    def do_POST(self):  # noqa: N802
        server, body = self.server, self.body()
        if self.path == "/register":
            client = json.loads(body) | {"client_id": secrets.token_hex(8)}
            server.clients[client["client_id"]] = client
            return self.reply(201, client)
        form = dict(parse_qsl(body))
        if basic := self.headers.get("Authorization", "").removeprefix("Basic "):
            form["client_id"], form["client_secret"] = base64.b64decode(basic).decode().split(":")
        client = server.clients.get(form.get("client_id"))
        if client is None or client.get("client_secret") != form.get("client_secret"):
            return self.reply(401, {"error": "invalid_client"})
        if self.path == "/revoke":
            server.end_grant(form["token"])
            return self.reply(200)
        if form["grant_type"] == "refresh_token":
            server.before_refresh()
            if server.down:
                return self.reply(503)
        with server.lock:
            tokens = server.refresh(form) if form["grant_type"] == "refresh_token" else server.redeem(form)
        return self.reply(200, tokens) if tokens else self.reply(400, {"error": "invalid_grant"})


class Authorizer(LoopbackServer):
    def __init__(self):
        super().__init__(_Exchange)
        self.metadata = {
            "issuer": self.origin,
            "authorization_endpoint": f"{self.origin}/authorize",
            "token_endpoint": f"{self.origin}/token",
            "registration_endpoint": f"{self.origin}/register",
            "revocation_endpoint": f"{self.origin}/revoke",
            "code_challenge_methods_supported": ["S256"],
            "authorization_response_iss_parameter_supported": True,
        }
        self.consents = self.rotates = True
        self.down = False
        self.expires_in = 3600
        self.before_refresh = lambda: None
        self.lock = threading.Lock()
        self.clients, self.codes, self.access, self.refresh_tokens = {}, {}, {}, {}
        self.issued, self.refreshes = [], []

    def accepts(self, token, audience):
        grant = self.access.get(token)
        return bool(grant) and grant["resource"] == audience and not grant.get("ended")

    def expire_access_tokens(self):
        self.access.clear()

    def end_grant(self, refresh_token):
        self.refresh_tokens.get(refresh_token, {})["ended"] = True

    def redeem(self, form):
        grant = self.codes.pop(form["code"], None)
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        given = form | {"code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("=")}
        bound = ("code_challenge", "client_id", "redirect_uri", "resource")
        if grant and all(grant[name] == given.get(name) for name in bound):
            return self._issue(grant, with_refresh_token=True)
        return None

    def refresh(self, form):
        self.refreshes.append(token := form["refresh_token"])
        grant = self.refresh_tokens.get(token)
        if not grant or grant.get("ended") or grant["current"] != token:
            self.end_grant(token)
            return None
        if all(grant[name] == form.get(name) for name in ("client_id", "resource")):
            return self._issue(grant, with_refresh_token=self.rotates)
        return None

    def _issue(self, grant, with_refresh_token):
        tokens = {"access_token": f"a{secrets.token_hex(16)}"}
        self.access[tokens["access_token"]] = grant
        if with_refresh_token:
            tokens["refresh_token"] = grant["current"] = f"r{secrets.token_hex(16)}"
            self.refresh_tokens[grant["current"]] = grant
        self.issued += tokens.values()
        return tokens | {"token_type": "bearer", "expires_in": self.expires_in}
