"""laneway onboard"""

from __future__ import annotations

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agent_core.errors import InvalidInput
from gateway.cli.asking import Terminal, wrapped
from gateway.cli.common import ConfigOption, Invocation, JsonOption, command

if TYPE_CHECKING:
    from gateway.onboarding.choices import Plan
    from gateway.onboarding.config_file import ConfigFile
    from gateway.onboarding.flags import Flags
    from gateway.onboarding.saving import Saved

INTERRUPTED = 130


def onboard(
    context: typer.Context,
    provider: Annotated[
        str | None,
        typer.Option(
            metavar="KIND", help="Such as openai, anthropic, ollama or local. Nothing is then asked."
        ),
    ] = None,
    model: Annotated[str | None, typer.Option(help="Default: the kind's usual one.")] = None,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="For a server of your own.")] = None,
    key_env: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The variable with the key. Default: the kind's, as OPENAI_API_KEY."
        ),
    ] = None,
    key_stdin: Annotated[bool, typer.Option("--key-stdin", help="Read the key from standard input.")] = False,
    telegram_token_env: Annotated[
        str | None, typer.Option(metavar="NAME", help="Add the Telegram bot whose token this variable has.")
    ] = None,
    telegram_owner: Annotated[
        str | None, typer.Option(metavar="ID", help="Your numeric Telegram id.")
    ] = None,
    telegram_api_base: Annotated[
        str | None, typer.Option(metavar="URL", help="For a Bot API server of your own.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Change an existing config. A copy is kept.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Set up a model and, if you like, Telegram, and get a first answer."""
    from gateway.onboarding.flags import Flags

    flags = Flags(
        provider, model, base_url, key_env, key_stdin, telegram_token_env, telegram_owner, telegram_api_base
    )
    saved: list[Saved] = []
    with command(context, config, as_json) as invocation:
        try:
            _onboard(invocation, flags, yes, saved)
        except (KeyboardInterrupt, EOFError):
            typer.echo(f"\nStopped. {'The setup is saved' if saved else 'Nothing was saved'}.", err=True)
            raise typer.Exit(INTERRUPTED) from None


def _onboard(invocation: Invocation, flags: Flags, yes: bool, saved: list[Saved]) -> None:
    from agent_core.config.loading import find_home
    from agent_core.safety.redaction import Redactor
    from agent_core.telemetry.logs import LogSettings, configure_logs
    from gateway.onboarding.choices import LOCAL
    from gateway.onboarding.config_file import ConfigFile
    from gateway.onboarding.finishing import finish
    from gateway.onboarding.first_answer import QUESTION
    from gateway.onboarding.saving import check_room

    flags.check()
    if flags.provider is None and not (sys.stdin and sys.stdin.isatty()):
        raise InvalidInput("There is no terminal to ask on. Give --provider; --help has the other flags.")
    configure_logs(LogSettings(level="error"), Redactor())
    home, terminal = find_home(), Terminal()
    file = ConfigFile(invocation.config or home / "config.toml")
    check_room(file, home, for_local=flags.provider == LOCAL)
    if file.text is not None and not yes:
        _confirm_change(file, terminal if flags.provider is None else None)
    plan, bot = _plan(flags, terminal, home)

    def on_saved(result: Saved) -> None:
        saved.append(result)
        terminal.say("")
        terminal.good(f"Saved {file.path}")
        if result.secrets:
            terminal.good(f"Stored encrypted: {', '.join(result.secrets)}")
        if result.backup:
            terminal.good(f"The earlier config is kept as {result.backup.name}")
        terminal.say(f"\nYou: {QUESTION}")

    answer = finish(file, plan, home, on_saved)
    steps = _next_steps(plan, bot, invocation.config)
    invocation.show(
        {
            "config": str(file.path),
            "backup": saved[0].backup and str(saved[0].backup),
            "secrets": saved[0].secrets,
            "provider": plan.model.kind,
            "model": answer["model"],
            "telegram": bot,
            "response": answer["full_response"],
            "next": [{"command": line, "purpose": purpose} for line, purpose in steps],
        },
        "\n".join(
            [wrapped(f"{answer['model']}: {answer['full_response']}"), "", typer.style("Next", bold=True)]
            + [f"  {typer.style(line, fg='cyan')}\n{wrapped(f'      {why}', ' ' * 6)}" for line, why in steps]
        ),
    )


def _confirm_change(file: ConfigFile, terminal: Terminal | None) -> None:
    what = f"{file.path} exists. Its main model will be replaced; the rest stays, and a copy is kept."
    if terminal is None:
        raise InvalidInput(f"{what}\nAdd --yes to go ahead.", code="not_confirmed")
    terminal.say(what)
    if not terminal.confirm("Go ahead?", default=True):
        raise InvalidInput("Nothing was changed.", code="not_confirmed")


def _plan(flags: Flags, terminal: Terminal, home: Path) -> tuple[Plan, str | None]:
    """With the bot's username."""
    from gateway.onboarding.choices import Plan
    from gateway.onboarding.interview import IN_USE, ask_for_model, ask_for_telegram

    if flags.provider is None:
        terminal.say("Let us set up Laneway. Nothing is saved until the end, and Ctrl-C stops.")
        model = ask_for_model(terminal, home)
        telegram, username = ask_for_telegram(terminal, flags.telegram_api_base) or (None, None)
    else:
        model = flags.tried_model(home)
        telegram, username, has_webhook = flags.tried_telegram() or (None, None, False)
        if has_webhook:
            terminal.say(IN_USE)
    return Plan(model, telegram), username


def _next_steps(plan: Plan, bot: str | None, config: Path | None) -> list[tuple[str, str]]:
    from gateway.cli.serve import own_command

    laneway = own_command() + (f" --config {shlex.quote(str(config))}" if config else "")
    purpose = "Run the gateway, or restart one that is running."
    if bot:
        purpose += f" Then write to https://t.me/{bot}"
    steps = [(f"{laneway} chat", "Talk to it in this terminal."), (f"{laneway} serve", purpose)]
    if plan.telegram and not plan.telegram.owner:
        why = "The bot answers your first message with a code. This admits you as its owner."
        steps.append((f"{laneway} pair approve CODE --principal owner", why))
    return [*steps, (f"{laneway} console", "Get a link to the running gateway's web console.")]
