"""Strangers who ask to talk in a chat, and codes for devices."""

import secrets
from dataclasses import replace

from pydantic import Field

from agent_core.approvals.wording import visible
from agent_core.errors import Conflict, InvalidInput
from agent_core.identity.pairing import CODE_SECS
from agent_core.identity.principals import Grant, Role
from agent_core.store.keys import as_address
from gateway.api.admin.call import Call
from gateway.api.admin.lockout import OWN_ACCESS
from gateway.api.admin.routing import AdminRoutes
from gateway.api.admin.shapes import Asked, Done, Shape
from gateway.api.admin.tokens import GrantAsked, PrincipalName

routes = AdminRoutes()
NOT_OPEN = {404: "No open request has that code."}


class PairingRequest(Shape):
    code: str
    identity: str
    name: str = Field(description="What the stranger calls themselves. It proves nothing.")
    alias: str | None


class PairingRequests(Shape):
    requests: list[PairingRequest]


class StrangerTerms(Asked):
    principal: PrincipalName | None = Field(None, description="Link them to this one, which may be new.")
    role: Role | None = Field(None, description="For a new principal. One that exists must have it already.")


class StrangerAdmitted(Shape):
    identity: str
    role: Role
    new_principal: bool


class DeviceCode(Shape):
    code: str
    expires_in: int


class ChatIdentityNamed(Asked):
    identity: str = Field(min_length=1, max_length=512, description="Such as telegram:1001.")


@routes.get("/pairing/requests", audited=False)
async def list_pairing_requests(call: Call) -> PairingRequests:
    """List the strangers who wait for approval, newest first."""
    waiting = [replace(each, name=visible(each.name)) for each in await call.services.strangers.waiting()]
    return PairingRequests.model_validate({"requests": waiting})


@routes.post("/pairing/requests/{code}/approve", {**NOT_OPEN, 409: "That principal has another role."})
async def approve_stranger(call: Call, code: str, body: StrangerTerms) -> StrangerAdmitted:
    """Let a stranger talk to the agent: as a member, or as a principal."""
    call.noted.update(body.model_dump())
    approval = await call.services.strangers.approve(code, secrets.token_hex(8), await _grant(call, body))
    call.noted.update(identity=approval.identity, role=approval.role)
    return StrangerAdmitted.model_validate(approval)


@routes.post("/pairing/requests/{code}/deny", NOT_OPEN)
async def deny_stranger(call: Call, code: str) -> Done:
    """Turn a stranger down. They are told nothing, and cannot ask again for up to an hour."""
    call.noted["identity"] = await call.services.strangers.deny(code)
    return Done()


@routes.post("/pairing/codes", OWN_ACCESS)
async def make_pairing_code(call: Call, body: GrantAsked) -> DeviceCode:
    """Make a six-digit code, which a device trades for a token at POST /pair."""
    return DeviceCode(code=await call.services.pairing.open(body.granted_by(call)), expires_in=CODE_SECS)


@routes.delete("/pairing/identities", {404: "No approved or linked identity has that name."})
async def revoke_identity(call: Call, query: ChatIdentityNamed) -> Done:
    """Take away a chat identity's approval and its link. What the config lists stays."""
    call.noted["identity"] = identity = as_address(query.identity)
    await call.services.people.revoke(identity)
    return Done()


async def _grant(call: Call, terms: StrangerTerms) -> Grant | None:
    """Letting someone in never changes the role of a principal that exists."""
    if terms.principal is None:
        if terms.role is Role.OWNER:
            raise InvalidInput("An owner needs a principal. Name a new one, or one that is an owner.")
        return None
    grant = Grant.of(terms.principal)
    present = await call.services.tokens.stored_role(terms.principal)
    if present and terms.role not in (None, present):
        raise Conflict(
            f"{terms.principal} exists, with the role {present}. Choose that role or another name."
        )
    return replace(grant, first_role=terms.role or grant.first_role)
