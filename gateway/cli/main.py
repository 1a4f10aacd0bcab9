"""The `laneway` command: the list of its commands, and the options that may come before any of them."""

from typing import Annotated

import typer

from gateway.cli.common import ConfigOption, Invocation, JsonOption
from gateway.cli.lazy import Entry, LazyGroup


class Commands(LazyGroup):
    @staticmethod
    def sections() -> dict[str, list[Entry]]:
        return SECTIONS


# An entry's second field is a module of gateway.cli and, in it, a function or a typer.Typer.
SECTIONS = {
    "Start": [
        Entry("onboard", "onboard:onboard", "Set up a model, and get a first answer."),
        Entry("serve", "serve:serve", "Run one replica."),
        Entry("chat", "chat.command:chat", "Talk to the agent in this terminal."),
        Entry("console", "console:console", "Print a link that signs you in to the web console."),
        Entry("dispatch", "dispatch:dispatch", "Give an agent a task, and stream the answer."),
    ],
    "Set up": [
        Entry("doctor", "doctor:doctor", "Check the setup, and say how to mend each fault."),
        Entry("config", "config:app", "Work with the settings."),
        Entry("models", "models:app", "List and test the configured models."),
        Entry("channels", "channels:app", "Set up the chat channels, and look at them."),
        Entry("mcp", "mcp:app", "Connect an MCP client, or connect to MCP servers."),
        Entry("secrets", "secrets:app", "Keep secrets encrypted in the store."),
        Entry("completion", "completion:completion", "Print the completion script for bash, zsh or fish."),
    ],
    "People and access": [
        Entry("pair", "pair:app", "Make a pairing code, or deal with people in chats."),
        Entry("token", "tokens:app", "Create, list and revoke tokens."),
        Entry("approvals", "approvals:app", "See and answer the calls that wait for an owner."),
        Entry("principals", "principals:app", "Find a person, and hand over or erase their data."),
    ],
    "What the agent knows": [
        Entry("sessions", "sessions:app", "Look at, copy, move and delete sessions."),
        Entry("knowledge", "knowledge:app", "Give the agent documents to recall."),
        Entry("skills", "skills:app", "Install, list and remove instruction skills."),
        Entry("workspace", "workspace:app", "Move the persona and notes to and from Markdown files."),
        Entry("reflection", "reflection:app", "See what the agent made of finished conversations."),
    ],
    "Automation": [
        Entry("cron", "cron:app", "Schedule reminders, tasks and workflows."),
        Entry("workflows", "workflows:app", "Add, run and inspect workflows."),
        Entry("goal", "goal:app", "Have the agent plan, act and check until it is done."),
        Entry("pulse", "pulse:app", "Keep a checklist that the agent goes through by itself."),
    ],
    "Operate": [
        Entry("status", "status:status", "Show how the deployment is doing, and what needs attention."),
        Entry("nodes", "nodes:nodes", "List the running replicas and their pools."),
        Entry("usage", "usage:usage", "Show tokens and cost for today and this month."),
        Entry("audit", "audit:audit", "List who ran which skill, newest first."),
        Entry("timeline", "timeline:timeline", "Show what became of a turn, and where its time went."),
        Entry("dead-letters", "dead_letters:app", "List, retry and drop turns and deliveries that failed."),
        Entry("db", "db:app", "See what takes the space in Redis, and free it."),
        Entry("backup", "backup:backup", "Write everything in the store to a file."),
        Entry("restore", "backup:restore", "Fill an unused store from a backup."),
    ],
}

# A pretty traceback would show local variables, and secrets among them. Help in boxes takes twice as long.
app = typer.Typer(
    cls=Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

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
