"""The `laneway` command."""

from importlib.metadata import version
from typing import Annotated

import typer

from gateway.cli import (
    approvals,
    audit,
    backup,
    channels,
    config,
    cron,
    db,
    dead_letters,
    dispatch,
    goal,
    knowledge,
    mcp,
    models,
    nodes,
    pair,
    principals,
    pulse,
    reflection,
    secrets,
    serve,
    sessions,
    skills,
    tokens,
    usage,
    workflows,
    workspace,
)
from gateway.cli.common import ConfigOption, Invocation, JsonOption
from gateway.cli.optional_value import OptionalValues

# A pretty traceback would show local variables, and secrets among them.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command(cls=OptionalValues)(serve.serve)
app.command()(dispatch.dispatch)
app.command()(nodes.nodes)
app.command()(audit.audit)
app.command()(usage.usage)
app.command()(backup.backup)
app.command()(backup.restore)
app.add_typer(pair.app, name="pair")
app.add_typer(tokens.app, name="token")
app.add_typer(approvals.app, name="approvals")
app.add_typer(config.app, name="config")
app.add_typer(channels.app, name="channels")
app.add_typer(dead_letters.app, name="dead-letters")
app.add_typer(mcp.app, name="mcp")
app.add_typer(models.app, name="models")
app.add_typer(secrets.app, name="secrets")
app.add_typer(sessions.app, name="sessions")
app.add_typer(skills.app, name="skills")
app.add_typer(knowledge.app, name="knowledge")
app.add_typer(workspace.app, name="workspace")
app.add_typer(cron.app, name="cron")
app.add_typer(workflows.app, name="workflows")
app.add_typer(goal.app, name="goal")
app.add_typer(pulse.app, name="pulse")
app.add_typer(reflection.app, name="reflection")
app.add_typer(principals.app, name="principals")
app.add_typer(db.app, name="db")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(version("laneway"))
        raise typer.Exit


@app.callback()
def main(
    context: typer.Context,
    config: ConfigOption = None,
    as_json: JsonOption = False,
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """An AI agent behind webhooks, WebSockets, chat platforms and MCP, on Redis."""
    context.obj = Invocation(config, as_json)
