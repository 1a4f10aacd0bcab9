"""Keeps operators from shutting themselves out. The command line, or another operator, can still do it."""

from agent_core.errors import Conflict
from agent_core.identity.principals import Role
from gateway.api.admin.call import Call

OWN_ACCESS = {409: "It would take away the caller's own access."}


class OwnAccess(Conflict):
    code = "own_access"

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} Do it as someone else, or on the command line.")


def keep_own_role(call: Call, principal: str, role: Role | None) -> None:
    own = call.caller.principal
    if (principal, role, own.role) == (own.name, Role.MEMBER, Role.OWNER):
        raise OwnAccess("You cannot give up your own role.")
