"""laneway workflows"""

from __future__ import annotations

import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from agent_core.config.loading import find_home
from agent_core.identity.principals import FIRST_OWNER
from agent_core.text import Json, well_formed
from gateway.cli.common import ConfigOption, Invocation, JsonOption, command
from gateway.cli.replay import printable

if TYPE_CHECKING:
    from agent_core.automation.workflows.checks import Known
    from agent_core.automation.workflows.service import Workflows
    from agent_core.services import Services
    from gateway.settings import Settings

T = TypeVar("T")
app = typer.Typer(no_args_is_help=True, help="Add, run and inspect workflows.")
Name = Annotated[str, typer.Argument(help="The workflow's name.")]
RunId = Annotated[str, typer.Argument(help="From `laneway workflows runs`.")]
Whose = Annotated[str, typer.Option(help="The principal whose runs these are.")]
LISTED = ("id", "workflow", "trigger", "status", "step", "started_at", "duration_ms", "cost_usd")
INTERRUPTED = 130


@app.command()
def add(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A YAML file, or - for standard input.")],
    check: Annotated[bool, typer.Option("--check", help="Only check it, and store nothing.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check a workflow and store it, replacing one of the same name. Runs that have begun keep theirs."""
    from agent_core.automation.workflows.reading import MAX_FILE_BYTES, decoded, read_workflow

    with command(context, config, as_json) as invocation:
        with sys.stdin.buffer if str(file) == "-" else file.open("rb") as opened:
            source = decoded(opened.read(MAX_FILE_BYTES + 1))
        # A check alone needs no Redis, and so knows only the file's agents and models.
        workflow = read_workflow(
            source, _known(invocation.settings() if check else invocation.live_settings())
        )
        outcome = "checked"
        if not check:
            replaced = _using(invocation, lambda workflows, _: workflows.shelf.put(workflow, source))
            outcome = "replaced" if replaced else "added"
        steps = [step.name for step in workflow.steps]
        invocation.show(
            {"name": workflow.name, "version": workflow.version, "steps": steps, "outcome": outcome},
            f"{outcome.capitalize()} {workflow.name}, version {workflow.version}: {', '.join(steps)}.",
        )


@app.command("list")
def list_all(context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """List the workflows."""
    with command(context, config, as_json) as invocation:
        rows = [
            {
                "name": each.name,
                "version": each.version,
                "steps": len(each.steps),
                "input": list(each.input.get("properties", ())),
                "description": each.description,
            }
            for each in _using(invocation, lambda workflows, _: workflows.shelf.all())
        ]
        invocation.show_rows(rows, "There are no workflows. `laneway workflows add FILE` adds one.")


@app.command()
def show(
    context: typer.Context, name: Name, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Print a workflow's file as it was added."""
    with command(context, config, as_json) as invocation:
        if invocation.as_json:
            workflow = _using(invocation, lambda workflows, _: workflows.shelf.get(name))
            invocation.show(workflow.stored() | {"version": workflow.version}, "")
        else:
            typer.echo(_using(invocation, lambda workflows, _: workflows.shelf.source(name)), nl=False)


@app.command()
def remove(
    context: typer.Context, name: Name, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Remove a workflow. Runs that have begun go on, and their records stay."""
    with command(context, config, as_json) as invocation:
        _using(invocation, lambda workflows, _: workflows.shelf.remove(name))
        invocation.show({"removed": name}, f"Removed {name}.")


@app.command()
def run(
    context: typer.Context,
    name: Name,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[INPUT]...", help="NAME=VALUE pairs, a JSON object, or - for standard input."
        ),
    ] = None,
    principal: Annotated[str, typer.Option(help="Whose rights, memory and budget it uses.")] = FIRST_OWNER,
    key: Annotated[str | None, typer.Option(help="A repeat with this key joins the first run.")] = None,
    wait: Annotated[bool, typer.Option(help="Wait for the result, or only print the run's id.")] = True,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a workflow on a replica, and print its result. Ctrl-C cancels it."""
    from agent_core.automation.workflows.inputs import MAX_INPUT_BYTES
    from agent_core.automation.workflows.reading import decoded
    from agent_core.automation.workflows.service import Trigger
    from agent_core.automation.workflows.typed_input import typed_input
    from agent_core.lanes.jobs import DEFAULT_POOL, Status
    from gateway.cli.workflow_runs import follow, note, output_of

    async def start(workflows: Workflows, services: Services) -> Json:
        acting = await services.tokens.existing_principal(well_formed(principal))
        given = typed_input(well_formed(typed), (await workflows.find(acting, name)).input)
        receipt = await workflows.start(acting, name, given, trigger=Trigger.CLI, key=key)
        if DEFAULT_POOL not in await services.nodes.workers():
            note("No worker is up. The run waits for `laneway serve`.")
        if wait:
            await follow(services, receipt)
        return await workflows.runs.get(acting.name, receipt.job_id)

    with command(context, config, as_json) as invocation:
        typed = " ".join(words or ())
        if typed == "-":
            typed = decoded(sys.stdin.buffer.read(MAX_INPUT_BYTES + 1), MAX_INPUT_BYTES)
        try:
            record = _using(invocation, start)
        except KeyboardInterrupt:
            note("The run was cancelled.")
            raise typer.Exit(INTERRUPTED) from None
        if not wait:
            invocation.show(record, record["id"])
        elif record["status"] == Status.DONE:
            invocation.show(record, output_of(record))
        else:
            if invocation.as_json:
                invocation.show(record, "")
            note(f"Run {record['id']}: {record['error'] or 'It was cancelled.'}")
            raise typer.Exit(1)


@app.command()
def runs(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="Only this workflow's.")] = None,
    principal: Whose = FIRST_OWNER,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many runs to list.")] = 20,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List a principal's latest runs. A hook's are those of the principal hook:NAME."""
    with command(context, config, as_json) as invocation:
        whose, which = well_formed(principal), name and well_formed(name)
        found = _using(invocation, lambda workflows, _: workflows.runs.latest(whose, which, limit))
        rows = found if invocation.as_json else [{field: each[field] for field in LISTED} for each in found]
        invocation.show_rows(rows, f"{printable(whose)} has no runs. --principal shows another's.")
        for hook_name, hook in invocation.settings().hooks.items():
            if hook.workflow and name in (None, hook.workflow) and principal == FIRST_OWNER:
                typer.echo(f"For the runs of the hook {hook_name}: --principal hook:{hook_name}", err=True)


@app.command()
def status(
    context: typer.Context,
    run_id: RunId,
    principal: Whose = FIRST_OWNER,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a run, with each step's input, result, branch, duration and cost."""
    from gateway.cli.workflow_runs import described, owner_of

    async def read(workflows: Workflows, services: Services) -> Json:
        return await workflows.runs.get(await owner_of(services, run_id, principal), run_id)

    with command(context, config, as_json) as invocation:
        record = _using(invocation, read)
        invocation.show(record, described(record))


@app.command()
def cancel(
    context: typer.Context, run_id: RunId, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Cancel a run, whoever started it. What its steps have done stays done."""
    from gateway.cli.workflow_runs import owner_of

    async def stop(workflows: Workflows, services: Services) -> Json:
        return await workflows.runs.cancel(await owner_of(services, run_id, FIRST_OWNER), run_id)

    with command(context, config, as_json) as invocation:
        invocation.show(_using(invocation, stop), f"Cancelled {run_id}.")


def _using(invocation: Invocation, work: Callable[[Workflows, Services], Awaitable[T]]) -> T:
    from agent_core.automation.workflows.service import workflows_of

    return invocation.with_services(
        lambda services: work(
            workflows_of(invocation.settings(), services.shards, services.lanes, services.quotas), services
        )
    )


def _known(settings: Settings) -> Known:
    from agent_core.automation.workflows.checks import Known
    from agent_core.kits import remotes, spawning
    from agent_core.kits.assembly import BUILT_IN_NAMES, find_plugin_skills
    from agent_core.kits.automation import assembly as automation

    plugins, _ = find_plugin_skills(settings, find_home(), {})
    return Known(
        skills=[*BUILT_IN_NAMES, *spawning.NAMES, *automation.NAMES, *plugins],
        may_be_remote=lambda name: remotes.may_name(settings.mcp, name),
        agents=[agent.name for agent in settings.all_agents()],
        tiers=settings.lineup().names,
    )
