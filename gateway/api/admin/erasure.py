"""Erasing a person."""

from pathlib import Path

from pydantic import Field

from agent_core.config.loading import find_home
from agent_core.errors import Conflict, InvalidInput
from agent_core.store.scanning import count_keys
from agent_core.upkeep import erasure
from agent_core.upkeep.holdings import Holdings
from gateway.api.admin.call import Call
from gateway.api.admin.lockout import OwnAccess
from gateway.api.admin.principals import PrincipalNamed
from gateway.api.admin.routing import AdminRoutes
from gateway.api.admin.shapes import Shape

routes = AdminRoutes()
# An erasure holds and sifts the name of every key, which a replica must not be kept busy with for long.
MAX_KEYS = 50_000
REFUSALS = {
    404: "Nothing is held under that name.",
    409: "It is the caller, or the store is too large for this to be done in a request.",
}


class ErasureAsked(PrincipalNamed):
    confirm: str = Field(max_length=512, description="The name again.")


class HeldOfPerson(Shape):
    linked: list[str] = Field(description="The chat identities that go with it.")
    counts: dict[str, int]
    files_elsewhere: bool = Field(description="This replica's host does not have the workspaces.")


@routes.get("/principals/holdings", REFUSALS)
async def count_holdings(call: Call, query: PrincipalNamed) -> HeldOfPerson:
    """Count what erasing a principal would remove."""
    await _check(call, query.principal)
    return _shown(await Holdings.of(call.services, query.principal, _volume(call)))


@routes.post("/principals/erase", REFUSALS)
async def erase_principal(call: Call, body: ErasureAsked) -> HeldOfPerson:
    """End a principal's access and remove its data, with that of the chats linked to it."""
    if body.confirm != body.principal:
        raise InvalidInput("`confirm` must repeat the name. Nothing was removed.", code="not_confirmed")
    await _check(call, body.principal)
    found = await erasure.erase(call.services, call.runtime.toolbox.audit, _volume(call), body.principal)
    call.noted.update(found.noted())
    return _shown(found)


async def _check(call: Call, name: str) -> None:
    if name == call.caller.principal.name:
        raise OwnAccess("You cannot erase yourself.")
    if await count_keys(call.services.store) > MAX_KEYS:
        raise Conflict(
            f"The store has over {MAX_KEYS:,} keys, which a replica should not search while it serves. "
            "Use `laneway principals erase NAME`.",
            code="store_too_large",
        )


def _volume(call: Call) -> Path:
    return call.runtime.settings.workspace.volume(find_home())


def _shown(found: Holdings) -> HeldOfPerson:
    return HeldOfPerson(
        linked=found.person.linked, counts=found.counts, files_elsewhere=found.files_elsewhere
    )
