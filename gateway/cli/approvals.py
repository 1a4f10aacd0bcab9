"""laneway approvals"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from agent_core.identity.principals import TERMINAL, Principal, Role
from gateway.cli.common import ConfigOption, Invocation, JsonOption, command
from gateway.cli.recorded import on_record

if TYPE_CHECKING:
    from agent_core.approvals.requests import Approvals, Request
    from agent_core.services import Services

T = TypeVar("T")
OPERATOR = Principal(TERMINAL, Role.OWNER)
app = typer.Typer(help="See and answer the calls that wait for an owner.")
RequestId = Annotated[str, typer.Argument(metavar="ID", help="From `laneway approvals`.")]


@app.callback(invoke_without_command=True)
def approvals(context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    with command(context, config, as_json) as invocation:
        context.obj = invocation
    if context.invoked_subcommand is None:
        list_requests(context)


@app.command("list")
def list_requests(context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """List the open requests; those that expire soonest come first."""
    with command(context, config, as_json) as invocation:
        requests = _with_approvals(invocation, lambda approvals: approvals.pending())
        text = "\n\n".join(_describe(request, request.arguments_summary) for request in requests)
        invocation.show([request.shown() for request in requests], text or "No approval is pending.")


@app.command()
def show(
    context: typer.Context, request_id: RequestId, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Show a request with its arguments uncut."""
    from agent_core.approvals.wording import summarise

    with command(context, config, as_json) as invocation:
        request = _with_approvals(invocation, lambda approvals: approvals.find(request_id))
        whole = summarise(request.arguments or {}, request_id, limit=None)
        invocation.show(request.shown(), _describe(request, whole))


@app.command()
def approve(
    context: typer.Context,
    request_id: RequestId,
    always: Annotated[
        bool,
        typer.Option("--always", help="Also later calls of this skill, by that principal in that session."),
    ] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Let the call run."""
    with command(context, config, as_json) as invocation:
        _answer(invocation, request_id, "always" if always else "approve")


@app.command()
def deny(
    context: typer.Context, request_id: RequestId, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Refuse the call. Its turn goes on without it."""
    with command(context, config, as_json) as invocation:
        _answer(invocation, request_id, "deny")


def _answer(invocation: Invocation, request_id: str, word: str) -> None:
    from agent_core.approvals.requests import Approvals, Decision
    from agent_core.approvals.wording import confirmation

    decision = Decision(word)
    noted = {"request_id": request_id, "decision": word}

    async def answer(services: Services) -> Request:
        request = await Approvals(services.shards).answer(request_id, decision, OPERATOR)
        noted.update(principal=request.principal, skill=request.tool)
        return request

    request = on_record(invocation, "answer_approval", noted, answer)
    answered = {"request_id": request.request_id, "turn_id": request.turn_id, "decision": decision}
    invocation.show(answered, confirmation(request, decision))


def _with_approvals(invocation: Invocation, work: Callable[[Approvals], Awaitable[T]]) -> T:
    from agent_core.approvals.requests import Approvals

    return invocation.with_services(lambda services: work(Approvals(services.shards)))


def _describe(request: Request, arguments: str) -> str:
    head = f"{request.request_id}  {request.tool} for {request.principal}, {request.timeout_secs} s left"
    return "\n    ".join([head, *arguments.splitlines()])
