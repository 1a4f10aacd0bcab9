"""laneway dispatch"""

from __future__ import annotations

import secrets
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from agent_core.errors import InvalidInput, LanewayError
from agent_core.identity.principals import FIRST_OWNER
from agent_core.text import Json, well_formed
from gateway.cli.common import ConfigOption, JsonOption, command
from gateway.cli.replay import printable

if TYPE_CHECKING:
    from agent_core.services import Services

INTERRUPTED = 130


def dispatch(
    context: typer.Context,
    agent: Annotated[str, typer.Argument(help="Its name, or `auto` to leave the choice to routing.")],
    task: Annotated[str, typer.Argument(help="The message, or - to read it from standard input.")],
    principal: Annotated[str, typer.Option(help="Whose rights, memory and budget it uses.")] = FIRST_OWNER,
    session: Annotated[str | None, typer.Option(help="Default: a new one for this task.")] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give an agent a task, and stream the answer from the replica that takes it. Ctrl-C stops it."""
    from agent_core.lanes.jobs import DEFAULT_POOL, Stopped
    from agent_core.turn import dispatch as dispatching
    from agent_core.turn.commands import parse_command
    from agent_core.turn.inbound import MAX_MESSAGE_BYTES, Inbound

    with command(context, config, as_json) as invocation:
        chosen = invocation.live_settings().all_agents().asked_for(agent) if agent else None
        if task == "-":
            task = sys.stdin.buffer.read(MAX_MESSAGE_BYTES + 4).decode("utf-8-sig", "replace")
        if parse_command(task):
            raise InvalidInput("That is a chat command, and no task for an agent.")
        name = f"dispatch-{secrets.token_hex(4)}" if session is None else session
        message = Inbound(well_formed(task), well_formed(name), streamed=True)
        terminal = _Terminal(shows_text=not invocation.as_json)

        async def run(services: Services) -> Json:
            sender = await services.tokens.existing_principal(well_formed(principal))
            # A turn for any other pool says so itself.
            if (
                not chosen or chosen.profile.pool == DEFAULT_POOL
            ) and DEFAULT_POOL not in await services.nodes.workers():
                terminal.note("No worker is up. The task waits for `laneway serve`.")
            return await dispatching.dispatch(
                services.shards, services.lanes, sender, chosen, message, terminal.show
            )

        try:
            result = invocation.with_services(run)
        except KeyboardInterrupt:
            terminal.note(Stopped().message)
            raise typer.Exit(INTERRUPTED) from None
        if result["type"] == "aborted":
            raise Stopped
        if result["type"] == "error":
            raise LanewayError(result["message"], code=result["code"].lower())
        if invocation.as_json:
            told = ("agent", "model", "provider", "input_tokens", "output_tokens", "cost_usd")
            turn = {"id": result["turn_id"], "session": name, "response": result["full_response"]}
            invocation.show(turn | {key: result.get(key) for key in told}, "")


class _Terminal:
    """The answer goes to standard output, and all else to standard error."""

    def __init__(self, *, shows_text: bool) -> None:
        self._shows_text = shows_text
        self._shown = ""

    def show(self, frame: Json) -> None:
        match frame["type"]:
            case "chunk":
                self._write(frame["content"])
            case "reset" if self._shown:
                self.note("The answer starts again.")
            case "tool_call":
                self.note(f"Calling {frame['name']}")
            case "waiting":
                self.note(frame["message"])
            case "approval_request":
                self.note(
                    f"{frame['tool']} waits for an owner: {frame['arguments_summary']}\n"
                    f"To let it run: laneway approvals approve {frame['request_id']}"
                )
            case "done":
                # Live text can be lost on its way, and the last frame has all of it.
                if not frame["full_response"].startswith(self._shown):
                    self.note("The whole answer follows.")
                self._write(frame["full_response"].removeprefix(self._shown))
                self._end_line()
            case "error" | "aborted":
                self._end_line()

    def note(self, text: str) -> None:
        self._end_line()
        typer.echo(printable(text), err=True)

    def _write(self, text: str) -> None:
        if self._shows_text:
            self._shown += text
            typer.echo(printable(text), nl=False)

    def _end_line(self) -> None:
        if self._shown and not self._shown.endswith("\n"):
            typer.echo()
        self._shown = ""
