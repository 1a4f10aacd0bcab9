"""Checks each template of a workflow, down to the names of the inputs and steps that it reads."""

from collections.abc import Collection, Iterator

from jinja2 import nodes

from agent_core.automation.workflows.course import RUN_FIELDS, STEP_FIELDS
from agent_core.automation.workflows.definition import Workflow
from agent_core.automation.workflows.document import Path
from agent_core.automation.workflows.faults import Fault, nearest, no_such
from agent_core.templates.checks import check_tree, check_unmarked, syntax, unknown_variable
from agent_core.templates.filling import PLAIN, parse

VARIABLES = ("input", "steps", "previous", "run")


def faults_of_templates(workflow: Workflow, inputs: Collection[str] | None) -> Iterator[Fault]:
    """With no list of `inputs`, any may be read."""
    steps = [step.name for step in workflow.steps]
    templates = list(_texts(workflow.output, ("output",)))
    for index, step in enumerate(workflow.steps):
        for key in ("arguments", "prompt", "task", "branch"):
            templates += _texts(getattr(step, key), ("steps", index, key))
        templates += _texts(
            step.approval and step.approval.question, ("steps", index, "approval", "question")
        )
    for path, source in templates:
        key = str(path[2]) if path[0] == "steps" else "output"
        try:
            if key in ("prompt", "task"):
                check_unmarked(source)
            if key == "branch" and "{" not in source:
                raise ValueError('It is a template, as in "{{ result.count > 0 }}"')
            _check(source, (*VARIABLES, "result") if key == "branch" else VARIABLES, inputs, steps)
        except ValueError as error:
            message = str(error).replace("Line ", "The template's line ", 1)
            yield path, message if message.endswith((".", "?")) else f"{message}."


def _texts(value: object, path: Path) -> Iterator[tuple[Path, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts(item, (*path, key))


def _check(source: str, names: Collection[str], inputs: Collection[str] | None, steps: list[str]) -> None:
    with syntax("Write a Jinja template, such as: Summarise {{ input.text }}"):
        tree = parse(source)
        check_tree(tree, "workflow")
        for minus in tree.find_all(nodes.Sub):
            match _chain(minus.left):
                case [root, start] if root in ("steps", "input"):
                    known = steps if root == "steps" else inputs or ()
                    if start not in known and (meant := [it for it in known if it.startswith(f"{start}-")]):
                        raise ValueError(f"Jinja reads - as minus. Write {root}['{meant[0]}']")
        if unknown := unknown_variable(tree, names):
            meant = [
                *([f"steps.{unknown}.result"] * (unknown in steps)),
                *([f"input.{unknown}"] * (unknown in (inputs or ()))),
            ]
            fix = f"Did you mean {meant[0]}?" if meant else nearest(unknown, names)
            raise ValueError(f"`{unknown}` is unknown. {fix}")
        _check_fields(tree, inputs, steps)
        PLAIN.from_string(tree)


def _check_fields(tree: nodes.Template, inputs: Collection[str] | None, steps: list[str]) -> None:
    methods = {id(call.node) for call in tree.find_all(nodes.Call)}
    own = {name.name for name in tree.find_all(nodes.Name) if name.ctx != "load"}
    for node in tree.find_all((nodes.Getattr, nodes.Getitem)):
        match [] if id(node) in methods else _chain(node):
            case [root, *_] if root in own:
                pass
            case ["input", name] if inputs is not None and name not in inputs:
                raise ValueError(no_such("input", name, inputs))
            case ["steps", name] if name not in steps:
                raise ValueError(no_such("step", name, steps))
            case ["steps", _, name] | ["previous", name] if name not in STEP_FIELDS:
                raise ValueError(no_such("field of a step", name, STEP_FIELDS))
            case ["run", name] if name not in RUN_FIELDS:
                raise ValueError(no_such("field of the run", name, RUN_FIELDS))


def _chain(node: nodes.Node) -> list[str]:
    """The names in `a.b['c']`, or none if it is anything else."""
    match node:
        case nodes.Name(name=name):
            return [name]
        case (
            nodes.Getattr(node=inner, attr=name) | nodes.Getitem(node=inner, arg=nodes.Const(value=str(name)))
        ):
            return [*above, name] if (above := _chain(inner)) else []
    return []
