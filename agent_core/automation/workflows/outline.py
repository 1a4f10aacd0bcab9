"""A workflow as a graph: its steps, and where each branch leads."""

from agent_core.automation.workflows.definition import BREAKER_OPEN, OK, OTHER, SKIPPED, Step, Workflow
from agent_core.text import Json


def branches_of(step: Step) -> list[str]:
    """Those on which it can end without failing."""
    own = [OK]
    if step.branches or step.branch:
        own = [*step.named_branches, *([OTHER] if step.takes_other else [])]
    return [*own, *([SKIPPED] if step.on_open_breaker == "skip" else [])]


def ways_out_of(workflow: Workflow, step: Step) -> dict[str, str]:
    """Where each branch leads. Failures are left out, unless they have a route."""
    branches = (*branches_of(step), *step.routes, *([BREAKER_OPEN] if step.fallback else []))
    return {branch: workflow.after(step, branch) for branch in branches}


def outline_of(workflow: Workflow) -> list[Json]:
    """A route leads to a step's name, `end` or `fail`."""
    return [
        {
            "name": step.name,
            "kind": step.kind,
            "uses": step.skill or step.agent or step.tier,
            "asks": step.approval is not None,
            "routes": ways_out_of(workflow, step),
        }
        for step in workflow.steps
    ]
