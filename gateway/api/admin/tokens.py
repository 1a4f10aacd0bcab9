"""Tokens, and the roles of their principals."""

from typing import Annotated

from pydantic import Field

from agent_core.identity.principals import DEFAULT_SCOPES, Grant, Role, Scope
from agent_core.identity.tokens import ID_LENGTH
from agent_core.upkeep import access
from gateway.api.admin.call import Call
from gateway.api.admin.lockout import OWN_ACCESS, OwnAccess, keep_own_role
from gateway.api.admin.routing import AdminRoutes
from gateway.api.admin.shapes import Asked, Done, Shape

routes = AdminRoutes()
PrincipalName = Annotated[str, Field(min_length=1, max_length=512, description="A principal's name.")]


class GrantAsked(Asked):
    principal: PrincipalName
    role: Role | None = Field(None, description="For all its tokens. Without it a new principal is a member.")
    scopes: list[Scope] = Field(list(DEFAULT_SCOPES), min_length=1, max_length=len(Scope))

    def granted_by(self, call: Call) -> Grant:
        grant = Grant.of(self.principal, self.role, self.scopes)
        call.noted.update(grant.noted())
        keep_own_role(call, self.principal, self.role)
        return grant


class TokenMade(Shape):
    id: str
    token: str = Field(description="Shown this once.")


class TokenRevoked(Shape):
    principal: str
    active_schedules: int = Field(description="They go on, and whoever had the token may have made them.")


class RoleAsked(Asked):
    principal: PrincipalName
    role: Role


@routes.post("/tokens", OWN_ACCESS)
async def create_token(call: Call, body: GrantAsked) -> TokenMade:
    """Make a token, and its principal if that is new."""
    new = await call.services.tokens.create(body.granted_by(call))
    call.noted["token_id"] = new.id
    return TokenMade.model_validate(new)


@routes.delete("/tokens/{token_id}", {404: "No token has that id.", **OWN_ACCESS})
async def revoke_token(call: Call, token_id: str) -> TokenRevoked:
    """Revoke a token, an OAuth grant or a console session on every replica."""
    if token_id == call.caller.digest[:ID_LENGTH]:
        raise OwnAccess("You cannot revoke the token that you are using.")
    principal, active = await access.revoke_token(call.services, token_id)
    call.noted["principal"] = principal
    return TokenRevoked(principal=principal, active_schedules=active)


@routes.put("/principals/role", {404: "No principal with a role has that name.", **OWN_ACCESS})
async def set_role(call: Call, body: RoleAsked) -> Done:
    """Change the role of a principal, for all its tokens and linked chats."""
    call.noted.update(body.model_dump())
    keep_own_role(call, body.principal, body.role)
    await call.services.tokens.set_role(body.principal, body.role)
    return Done()
