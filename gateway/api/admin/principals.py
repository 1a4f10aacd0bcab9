"""Who is known, with their ways in and their spend."""

import asyncio
from collections import Counter
from typing import Literal

from pydantic import Field

from agent_core.identity.principals import Role, Scope
from agent_core.identity.tokens import ID_LENGTH, TokenInfo
from agent_core.models import accounts
from agent_core.models.accounts import Span
from agent_core.sessions.session import check_owner, is_group
from agent_core.store.keys import address, as_address
from agent_core.upkeep.roll import Roll
from gateway.api.admin.call import Call
from gateway.api.admin.routing import AdminRoutes
from gateway.api.admin.shapes import Asked, Shape
from gateway.api.admin.tokens import PrincipalName

routes = AdminRoutes()
Kind = Literal["named", "chat", "group", "hook"]
TokenKind = Literal["token", "oauth", "console"]


class PrincipalSearch(Asked):
    search: str = Field("", max_length=512, description="A part of the name.")
    offset: int = Field(0, ge=0, le=10**9, description="The `next` of the page before.")
    limit: int = Field(50, ge=1, le=200)


class PrincipalNamed(Asked):
    principal: PrincipalName


class KnownPrincipal(Shape):
    name: str
    kind: Kind = Field(description="A `named` one can hold tokens and a role.")
    role: Role | None = Field(description="A group has none, and a hook's is in the config.")
    approved: bool = Field(description="A chat identity that an owner has let in.")
    in_config: bool
    linked_to: str | None
    chats: list[str] = Field(description="The chat identities that are linked to it.")


class PrincipalNames(Shape):
    principals: list[KnownPrincipal]
    total: int
    next: int | None


class PrincipalSpend(Shape):
    calls: int
    tokens: int
    priced_usd: float
    unpriced_calls: int


class PrincipalRow(KnownPrincipal):
    tokens: int
    month: PrincipalSpend


class PrincipalRows(Shape):
    principals: list[PrincipalRow]
    total: int
    next: int | None


class PrincipalToken(Shape):
    id: str
    kind: TokenKind
    scopes: list[str]
    created_at: str
    client: str | None = Field(description="The OAuth client, or the console.")
    in_use: bool = Field(description="This request came with it.")


class PrincipalDetail(Shape):
    principal: KnownPrincipal
    listed: bool = Field(description="If not, the name may still have data, as a group's can.")
    is_caller: bool
    tokens: list[PrincipalToken]
    chats: list[KnownPrincipal]
    day: PrincipalSpend
    month: PrincipalSpend


@routes.get("/principals/names", audited=False)
async def find_principals(call: Call, query: PrincipalSearch) -> PrincipalNames:
    """Find principals by a part of their name."""
    roll = await _roll(call)
    names = await asyncio.to_thread(roll.matching, query.search)
    end = query.offset + query.limit
    page = [_known(call, roll, name) for name in names[query.offset : end]]
    return PrincipalNames(principals=page, total=len(names), next=end if end < len(names) else None)


@routes.get("/principals", audited=False)
async def list_principals(call: Call, query: PrincipalSearch) -> PrincipalRows:
    """List principals with their numbers of tokens and this month's spend."""
    found = await find_principals(call, query)
    tokens = Counter(token.principal for token in await call.services.tokens.describe_all())
    rows = [
        PrincipalRow(**vars(each), tokens=tokens[each.name], month=await _spend(call, each.name, "monthly"))
        for each in found.principals
    ]
    return PrincipalRows(principals=rows, total=found.total, next=found.next)


@routes.get("/principals/detail")
async def read_principal(call: Call, query: PrincipalNamed) -> PrincipalDetail:
    """Read one principal's role, tokens, linked chats and spend."""
    call.noted["principal"] = name = as_address(query.principal)
    check_owner(name)
    roll, own_id = await _roll(call), call.caller.digest[:ID_LENGTH]
    principal = _known(call, roll, name)
    return PrincipalDetail(
        principal=principal,
        listed=name in roll.names,
        is_caller=name == call.caller.principal.name,
        tokens=[
            PrincipalToken(**vars(token), kind=_kind_of_token(token), in_use=token.id == own_id)
            for token in await call.services.tokens.describe_all()
            if token.principal == name
        ],
        chats=[_known(call, roll, chat) for chat in principal.chats],
        day=await _spend(call, name, "daily"),
        month=await _spend(call, name, "monthly"),
    )


async def _roll(call: Call) -> Roll:
    listed = [name for line in call.edge.channels.lines.all for name in line.listed - {line.identity("*")}]
    hooks = [address("hook", name) for name in call.edge.hooks]
    return await Roll.read(call.services.store, call.runtime.toolbox.audit, [*listed, *hooks])


def _known(call: Call, roll: Roll, name: str) -> KnownPrincipal:
    listed, lines, kind = roll.describe(name), call.edge.channels.lines, _kind_of(name)
    role = listed.role
    if kind == "chat":
        stands_for = listed.linked_to or name
        ids = roll.ids_of(name) | roll.ids_of(stands_for)
        is_listed_owner = any(ids & line.owners for line in lines.all)
        role = Role.OWNER if is_listed_owner else roll.describe(stands_for).role or Role.MEMBER
    in_config = any(roll.ids_of(name) & line.listed for line in lines.all) or (
        kind == "hook" and name.partition(":")[2] in call.edge.hooks
    )
    return KnownPrincipal(**vars(listed) | {"role": role}, kind=kind, in_config=in_config)


def _kind_of(name: str) -> Kind:
    if ":" not in name:
        return "named"
    if name.startswith("hook:"):
        return "hook"
    return "group" if is_group(name) else "chat"


def _kind_of_token(token: TokenInfo) -> TokenKind:
    if token.client is None:
        return "token"
    # An OAuth client may call itself anything, but is never granted this scope.
    return "console" if Scope.ADMIN in token.scopes else "oauth"


async def _spend(call: Call, name: str, span: Span) -> PrincipalSpend:
    spent = await call.services.ledger.total(accounts.of_principal(name, span, accounts.today()))
    return PrincipalSpend(**spent.shown(), tokens=spent.tokens)
