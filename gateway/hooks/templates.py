"""Compiles a hook's prompt and filter, and finds at start what would otherwise fail with each event."""

from collections.abc import Collection
from functools import cache

from jinja2 import Template, nodes
from jinja2.environment import TemplateExpression

from agent_core.templates.checks import check_tree, check_unmarked, syntax, unknown_variable
from agent_core.templates.filling import parse, texts_in
from agent_core.templates.sandbox import Sandbox

SANDBOX = Sandbox()


@cache
def compile_prompt(source: str) -> Template:
    return SANDBOX.from_string(source)


@cache
def compile_filter(source: str) -> TemplateExpression:
    return SANDBOX.compile_expression(source)


def check_prompt(source: str, names: Collection[str]) -> None:
    check_unmarked(source)
    with syntax("Write a Jinja template, such as: Summarise {{ payload.title }}"):
        _check(SANDBOX.parse(source), names)
        compile_prompt(source)


def check_filter(source: str, names: Collection[str]) -> None:
    with syntax("Write a Jinja expression with no braces around it, such as: payload.action == 'opened'"):
        compile_filter(source)
        _check(SANDBOX.parse("{{ " + source + " }}"), names)


def check_input(fields: object, names: Collection[str]) -> None:
    with syntax('Write each field as a Jinja template, such as: title = "{{ payload.title }}"'):
        for source in texts_in(fields):
            _check(parse(source), names)


def _check(tree: nodes.Template, names: Collection[str]) -> None:
    check_tree(tree, "hook")
    if unknown := unknown_variable(tree, names):
        raise ValueError(
            f"`{unknown}` is unknown. This hook has only {' and '.join(names)}; "
            f"a field is written payload.{unknown}, and text goes in quotes"
        )
