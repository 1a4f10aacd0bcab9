"""laneway secrets"""

from __future__ import annotations

import sys
from datetime import UTC, datetime
from getpass import getpass
from typing import TYPE_CHECKING, Annotated

import typer

from agent_core.errors import InvalidInput
from agent_core.safety.spellings import MIN_SECRET_LENGTH
from agent_core.text import Json
from gateway.cli.common import ConfigOption, JsonOption, command
from gateway.cli.recorded import on_record
from gateway.cli.rotate_key import rotate_key

if TYPE_CHECKING:
    from agent_core.services import Services
    from agent_core.vault.records import Record
    from agent_core.vault.vault import BoundSecret

app = typer.Typer(no_args_is_help=True, help="Keep secrets encrypted in the store.")
NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="As in secret:NAME.")]
NO_ARGUMENT = "The value is never an argument, which others can see. Type it at the prompt, or pipe it in."


# Extra words are taken in, since the usage error would print them.
@app.command("set", context_settings={"allow_extra_args": True})
def set_secret(
    context: typer.Context,
    name: NameArgument,
    host: Annotated[
        list[str] | None, typer.Option(help="Let http_request send it to this host. Repeat it for several.")
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Store a value from a hidden prompt or standard input. It replaces the earlier value and hosts."""
    from agent_core.vault import rules

    with command(context, config, as_json) as invocation:
        if context.args or "=" in name:
            raise InvalidInput(NO_ARGUMENT)
        rules.check_name(name)
        hosts = rules.normal_hosts(host or ())
        value = read_secret(name).strip()
        rules.check_value(value, bound=bool(hosts))

        async def store(services: Services) -> tuple[BoundSecret | None, Record]:
            return (await services.vault.bound()).get(name), await services.vault.set(name, value, hosts)

        earlier, record = on_record(invocation, "set_secret", {"name": name, "hosts": hosts}, store)
        lines = [f"Stored {name}, bound to {', '.join(hosts) or 'no host'}."]
        if earlier and (dropped := [each for each in earlier.hosts if each not in hosts]):
            lines.append(f"It is no longer bound to {', '.join(dropped)}. To keep a host, give --host again.")
        if len(value) < MIN_SECRET_LENGTH:
            lines.append(
                f"It has fewer than {MIN_SECRET_LENGTH} characters, so it is not scrubbed from text."
            )
        lines.append(f'A setting that says "secret:{name}" takes it when a replica next starts.')
        invocation.show(_describe(record, readable=True), "\n".join(lines))


@app.command("list")
def list_secrets(context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """List the secrets' names, hosts and dates."""
    with command(context, config, as_json) as invocation:
        opened = invocation.with_services(lambda services: services.vault.read())
        invocation.show_rows(
            [_describe(record, readable=value is not None) for record, value in opened.items()],
            "There are no secrets. `laneway secrets set NAME` stores one.",
        )


@app.command()
def remove(
    context: typer.Context, name: NameArgument, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Remove a secret. No replica starts while a setting still names it."""
    with command(context, config, as_json) as invocation:
        noted: Json = {}

        async def take_out(services: Services) -> None:
            await services.vault.remove(name)
            # Only now, since what names no secret may be a value that was pasted by mistake.
            noted["name"] = name

        on_record(invocation, "remove_secret", noted, take_out)
        invocation.show(
            {"name": name, "removed": True},
            f'Removed {name}. No replica starts while a setting says "secret:{name}".',
        )


app.command()(rotate_key)


def read_secret(name: str) -> str:
    from agent_core.vault import rules

    try:
        if sys.stdin is None:
            return ""
        if sys.stdin.isatty():
            return _typed(name)
        # Room for a byte-order mark and a line ending, and one byte to show that there is more.
        data = sys.stdin.buffer.read(rules.MAX_VALUE_BYTES + 6)
        rules.check_size(data[5:])
        return data.decode("utf-8-sig")
    except UnicodeError:
        raise InvalidInput("The value is not UTF-8. Save it as UTF-8 text, or as base64.") from None


def _typed(name: str) -> str:
    try:
        value = getpass(f"Value of {name} (one line, hidden): ")
    except EOFError:
        return ""
    # Linux's terminals drop the rest of a longer line in silence.
    if len(value.encode()) >= 4095 or value.startswith("-----BEGIN"):
        raise InvalidInput(f"The prompt takes one short line. Use `laneway secrets set {name} < FILE`.")
    return value


def _describe(record: Record, *, readable: bool) -> Json:
    return {
        "name": record.name,
        "hosts": list(record.hosts),
        "created_at": datetime.fromtimestamp(record.created_at, UTC).isoformat(),
        "updated_at": datetime.fromtimestamp(record.updated_at, UTC).isoformat(),
        "status": "ok" if readable else "unreadable",
    }
