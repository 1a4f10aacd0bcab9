"""Joins the runs of workflows to the lanes, the skills and the models."""

from agent_core.automation.workflows import filing, runs
from agent_core.automation.workflows.handler import RunHandler
from agent_core.automation.workflows.model_steps import ModelSteps
from agent_core.automation.workflows.service import workflows_of
from agent_core.automation.workflows.steps import Steps
from agent_core.kits.automation.works import Works
from agent_core.lanes.children import Children
from agent_core.templates.renderer import Renderer


def install(works: Works) -> None:
    settings, services = works.parts.settings, works.parts.services
    shards, lanes, redact = services.shards, services.lanes, services.redact
    workflows = workflows_of(settings, shards, lanes, services.quotas)
    models = ModelSteps(works.staffing, Children(shards, lanes), settings.all_agents(), redact)
    records = filing.Filing(workflows.runs, lanes, services.ledger, redact)
    steps = Steps(works.toolbox, works.asker, models)
    handler = RunHandler(
        workflows, steps, Renderer(), records, works.authority, services.tokens.principal, redact
    )
    # Each step bounds its own time.
    works.runner.handle(runs.KIND, handler, timed=False)
    works.runner.handle(filing.KIND, records)
