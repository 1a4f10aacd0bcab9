"""laneway config"""

from __future__ import annotations

import typer

from agent_core.config.faults import ConfigError, Fault
from agent_core.config.loading import find_home
from agent_core.text import well_formed
from gateway.cli import live_settings
from gateway.cli.common import ConfigOption, Invocation, JsonOption, command

app = typer.Typer(no_args_is_help=True, help="Work with the settings.")


@app.command()
def check(context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Check the settings and load the plugins, without touching Redis or a model."""
    with command(context, config, as_json) as invocation:
        faults = [
            Fault(well_formed(fault.key), well_formed(fault.message)) for fault in _find_faults(invocation)
        ]
        invocation.show(
            {"ok": not faults, "faults": faults}, "\n".join(map(str, faults)) or _summary(invocation)
        )
    raise typer.Exit(1 if faults else 0)


app.command()(live_settings.get)
# A value may begin with a dash, as the id of a Telegram group does.
app.command("set", context_settings={"ignore_unknown_options": True})(live_settings.set_values)
app.command()(live_settings.unset)
app.command()(live_settings.history)
app.command()(live_settings.revert)


def _summary(invocation: Invocation) -> str:
    from agent_core.providers.environment import HOW_TO_SET_UP

    chosen = invocation.settings().choose_provider()
    model = f"The model is {chosen.settings.model_name}, from {chosen.source}." if chosen else HOW_TO_SET_UP
    lineup = invocation.settings().lineup()
    if light := lineup.of_tier("light"):
        model += f" The light model is {lineup.providers[light[0]].model_name}, from providers.{light[0]}."
    if lineup.fallback:
        model += f" It falls back on {', '.join(lineup.fallback)}."
    return f"The settings are valid. Neither Redis nor a model was contacted.\n{model}"


def _find_faults(invocation: Invocation) -> list[Fault]:
    from gateway.doctor.config import find_faults

    try:
        return find_faults(invocation.settings(), find_home())
    except ConfigError as error:
        return list(error.faults)
