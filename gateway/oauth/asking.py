"""An authorization request. It travels in the page's address and is checked anew, so any replica serves."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from agent_core.errors import InvalidInput
from agent_core.identity.pairing import Consent
from agent_core.identity.tokens import digest_of
from gateway.guards.issuer import Issuer
from gateway.oauth.clients import MAX_ID_CHARS, Client, UnknownClient, registered
from gateway.oauth.documents import Documents
from gateway.oauth.fields import check_resource, required
from gateway.oauth.redirects import BadRedirect, Redirect

CHALLENGE = re.compile(r"[A-Za-z0-9_-]{43}")
MAX_STATE_CHARS = 2000


@dataclass(frozen=True)
class Asking:
    """Its client and redirect URI agree. `consent` checks the rest."""

    issuer: Issuer
    client: Client
    redirect: Redirect
    fields: Mapping[str, str]

    @classmethod
    async def of(
        cls, fields: Mapping[str, str], issuer: Issuer, documents: Documents, app_schemes: Collection[str]
    ) -> "Asking":
        if len(fields.get("state", "")) > MAX_STATE_CHARS:
            raise InvalidInput(f"The state is longer than the limit of {MAX_STATE_CHARS} characters.")
        client = await _find_client(required(fields, "client_id"), documents)
        known = client.metadata.redirect_uris
        uri = fields.get("redirect_uri", known[0]) if len(known) == 1 else required(fields, "redirect_uri")
        if not (redirect := Redirect.parse(uri, app_schemes)).is_among(known):
            raise BadRedirect("The redirect_uri is not one of this client's.")
        # Fixed here, so that a document that changes cannot send the code elsewhere than the page said.
        return cls(issuer, client, redirect, {**fields, "redirect_uri": uri})

    def consent(self) -> Consent:
        """The scope asked for is not looked at: the grant has `mcp`, and the token's response says so."""
        if required(self.fields, "response_type") != "code":
            raise InvalidInput("The response_type must be code.", code="unsupported_response_type")
        challenge = self.fields.get("code_challenge", "")
        if self.fields.get("code_challenge_method") != "S256" or not CHALLENGE.fullmatch(challenge):
            raise InvalidInput("PKCE is required: a code_challenge, with the code_challenge_method S256.")
        check_resource(self.fields, self.issuer)
        return Consent(
            client=digest_of(self.client.id),
            label=f"{self.client.name} ({self.redirect.place})",
            redirect_uri=self.redirect.uri,
            challenge=challenge,
            audience=self.issuer.audience,
        )

    def answer(self, **outcome: str) -> str:
        """The address that tells the client."""
        state = {"state": self.fields["state"]} if "state" in self.fields else {}
        return self.redirect.with_query({**outcome, **state, "iss": self.issuer.url})


async def _find_client(client_id: str, documents: Documents) -> Client:
    if len(client_id) > MAX_ID_CHARS:
        raise UnknownClient(f"The client_id is longer than the limit of {MAX_ID_CHARS} characters.")
    if client_id.startswith("https://"):
        return await documents.client_at(client_id)
    return registered(client_id)
