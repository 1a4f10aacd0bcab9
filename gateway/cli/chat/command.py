"""laneway chat"""

import json
import select
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agent_core.errors import InvalidInput, TooLarge
from agent_core.identity.principals import FIRST_OWNER
from agent_core.text import MAX_TEXT_BYTES, well_formed
from gateway.cli.common import ConfigOption, JsonOption, command
from gateway.cli.replay import printable

if TYPE_CHECKING:
    from contextlib import AbstractAsyncContextManager

    from gateway.cli.chat.link import Access

SILENT_INPUT_SECS = 3


def chat(
    context: typer.Context,
    message: Annotated[
        str | None,
        typer.Option("--message", "-m", help="Print the answer to this, and end. Piped text is added to it."),
    ] = None,
    session: Annotated[str, typer.Option(help="The session to talk in.")] = "main",
    agent: Annotated[str | None, typer.Option(help="The agent that answers. Default: by routing.")] = None,
    principal: Annotated[
        str | None, typer.Option(help="Whose rights, memory and budget to use here. Default: owner.")
    ] = None,
    url: Annotated[str | None, typer.Option(help="The address of a gateway elsewhere.")] = None,
    code: Annotated[
        str | None, typer.Option(help="With --url: a code from `laneway pair`. Its token is kept.")
    ] = None,
    token_file: Annotated[
        Path | None, typer.Option(help="With --url: a file that holds the token, instead of LANEWAY_TOKEN.")
    ] = None,
    wait_for_approval: Annotated[
        bool,
        typer.Option("--wait-for-approval", help="With -m or a pipe: wait for an owner instead of failing."),
    ] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Talk to the agent, through a running gateway or one that is started for the purpose."""
    from gateway.cli.chat.link import Link
    from gateway.cli.chat.running import run

    with command(context, config, as_json) as invocation:
        if url is None and (code or token_file):
            raise InvalidInput("--code and --token-file go with --url. The local gateway needs neither.")
        if url is not None and principal:
            raise InvalidInput("With --url, the token says who you are. Leave --principal out.")
        text = _single_message(message)
        if text is None and (invocation.as_json or wait_for_approval or not sys.stdout.isatty()):
            raise InvalidInput("For a single answer, give the message with -m or through a pipe.")
        gateway: AbstractAsyncContextManager[Access]
        if url is None:
            from gateway.cli.chat.local import local_gateway

            gateway = local_gateway(invocation, well_formed(principal or FIRST_OWNER))
        else:
            from gateway.cli.chat.remote import remote_gateway

            gateway = remote_gateway(url, code, token_file, may_ask=text is None)
        link = Link(well_formed(session), agent and well_formed(agent))
        if text is None:
            from gateway.cli.chat.conversation import converse

            run(gateway, link, converse)
            return
        from gateway.cli.chat.once import ask_once

        answer = run(gateway, link, lambda link: ask_once(link, text, wait_for_approval))
        # In ASCII, since JSON lets through some characters that a terminal obeys.
        plain = printable(answer["response"].replace("\r\n", "\n")).removesuffix("\n")
        typer.echo(json.dumps(answer) if invocation.as_json else plain)


def _single_message(given: str | None) -> str | None:
    """None for a conversation."""
    on_terminal = sys.stdin is not None and sys.stdin.isatty()
    if given is None and on_terminal:
        return None
    parts = [well_formed(given or ""), "" if on_terminal or sys.stdin is None else _piped()]
    text = "\n\n".join(part for part in parts if part.strip())
    if not text:
        raise InvalidInput("The message is empty. Give it with -m or through a pipe.", code="empty_content")
    if len(text.encode()) > MAX_TEXT_BYTES:
        raise TooLarge(f"The message is larger than the limit of {MAX_TEXT_BYTES} bytes.")
    return text


def _piped() -> str:
    if not select.select([sys.stdin], [], [], SILENT_INPUT_SECS)[0]:
        typer.echo("Waiting for standard input. If there is none to give, add </dev/null.", err=True)
    data = sys.stdin.buffer.read(MAX_TEXT_BYTES + 4)
    if b"\0" in data:
        raise InvalidInput("Standard input is not text in UTF-8.")
    text = data.decode("utf-8-sig", "replace")
    # What was cut at the limit must stay over it.
    return text if len(data) > MAX_TEXT_BYTES + 3 else text.rstrip("\r\n")
