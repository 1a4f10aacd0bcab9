"""Finds what would keep a well-formed workflow from running as its author meant."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from agent_core.automation.workflows import definition as words
from agent_core.automation.workflows.definition import END, FAIL, KINDS, RESERVED, Step, Workflow
from agent_core.automation.workflows.document import Path
from agent_core.automation.workflows.faults import Fault, no_such
from agent_core.automation.workflows.outline import branches_of, ways_out_of
from agent_core.automation.workflows.schema_checks import faults_of_schema
from agent_core.automation.workflows.template_checks import faults_of_templates
from agent_core.spawning.skill import NAME as SPAWN

ONLY_FOR = {
    "arguments": ("skill",),
    "on_open_breaker": ("skill",),
    "fallback": ("skill",),
    "tier": ("prompt",),
    "task": ("agent",),
    "skills": ("agent",),
}


@dataclass(frozen=True)
class Known:
    """What this deployment has. A remote server's tools are known only to a replica."""

    skills: Collection[str]
    may_be_remote: Callable[[str], bool]
    agents: Collection[str]
    tiers: Collection[str]


def faults_of(workflow: Workflow, known: Known) -> Iterator[Fault]:
    names, faults = [step.name for step in workflow.steps], list[Fault]()
    for index, step in enumerate(workflow.steps):
        found = [*_of_kind(step), *_of_names(step, known), *_of_routes(step, names)]
        if step.name in (END, FAIL) or step.name in names[:index]:
            found.append((("name",), "That name is taken. Choose another."))
        faults += [(("steps", index, *path), message) for path, message in found]
    yield from faults or _of_paths(workflow)
    yield from (of_schema := list(faults_of_schema(workflow.input, ("input",))))
    yield from faults_of_templates(workflow, None if of_schema else workflow.input.get("properties"))


def _of_kind(step: Step) -> Iterator[Fault]:
    if sum(bool(getattr(step, kind)) for kind in KINDS) != 1:
        yield (), "A step has exactly one of skill, prompt and agent. An agent's text is its `task`."
        return
    for key, kinds in ONLY_FOR.items():
        if key in step.model_fields_set and step.kind not in kinds:
            yield (key,), f"It is only for {kinds[0]} steps."
    if step.agent and not step.task:
        yield ("task",), "An agent needs a task."
    if step.skill and step.model_picks:
        yield ("branches",), "A skill picks no branch. Add `branch:`, a template over `result`."
    if step.skill and bool(step.fallback) != (step.on_open_breaker == "fallback"):
        yield ("fallback",), "`on_open_breaker: fallback` and `fallback: STEP` go together."
    if "backoff" in step.model_fields_set and not step.retries:
        yield ("backoff",), "It does nothing without `retries`."


def _of_names(step: Step, known: Known) -> Iterator[Fault]:
    if step.skill == SPAWN:
        yield ("skill",), "Write an agent step in its place: `agent: NAME` and `task: TEXT`."
    elif step.skill and step.skill.endswith("*"):
        yield ("skill",), "Name one tool."
    for key, name in [("skill", step.skill), *(("skills", name) for name in step.skills or ())]:
        if name and name not in known.skills and not known.may_be_remote(name):
            is_workflow = name.startswith(words.SKILL_PREFIX)
            yield (
                (key,),
                "A workflow cannot start another." if is_workflow else no_such("skill", name, known.skills),
            )
    if step.agent and step.agent.lower() not in known.agents:
        yield ("agent",), no_such("agent", step.agent, known.agents)
    if step.tier and step.tier not in (*known.tiers, words.LIGHT):
        yield ("tier",), no_such("tier or provider", step.tier, known.tiers)


def _of_routes(step: Step, names: list[str]) -> Iterator[Fault]:
    targets: dict[Path, str | None] = {("next",): step.next, ("fallback",): step.fallback}
    targets |= {("routes", branch): target for branch, target in step.routes.items()}
    for path, target in targets.items():
        if target is not None and target not in (*names, END, FAIL):
            yield path, no_such("step", target, [*names, END, FAIL])
    if step.next and words.DEFAULT in step.routes:
        yield ("next",), "It means the same as the default route. Keep one."
    if len({name.casefold() for name in step.branches}) < len(step.branches):
        yield ("branches",), "It has a name twice."
    for name in step.branches:
        if name in RESERVED:
            yield ("branches",), f"{name} has a meaning of its own. Choose another name."
    possible = [*branches_of(step), *words.FAILURES, words.DEFAULT]
    for branch in step.routes:
        if branch not in possible:
            yield ("routes", branch), no_such("branch of this step", branch, possible)


def _of_paths(workflow: Workflow) -> Iterator[Fault]:
    ways = {
        step.name: {*ways_out_of(workflow, step).values(), *filter(None, [step.fallback])}
        for step in workflow.steps
    }

    def reached_from(name: str) -> set[str]:
        reached, edge = {name}, {name}
        while edge := {target for each in edge for target in ways.get(each, ())} - reached:
            reached |= edge
        return reached

    reached = reached_from(workflow.steps[0].name)
    for index, step in enumerate(workflow.steps):
        if step.name not in reached:
            yield ("steps", index), "No route leads to it, so it would never run."
        elif not reached_from(step.name) & {END, FAIL}:
            yield (
                ("steps", index),
                "No route leads from it to `end`, so a run would go round until max_steps.",
            )
