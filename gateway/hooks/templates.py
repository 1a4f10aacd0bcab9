"""Compiles a hook's prompt and filter, and finds at start what would otherwise fail with each event."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache

from jinja2 import Template, TemplateSyntaxError, meta, nodes
from jinja2.environment import TemplateExpression

from agent_core.safety.untrusted import LOOKALIKE
from gateway.hooks.sandbox import Sandbox

SANDBOX = Sandbox()
# The first three could rewrite the marks around a value, and the rest need other files.
REFUSED_TAGS = {
    nodes.FilterBlock: "filter",
    nodes.CallBlock: "call",
    nodes.ScopedEvalContextModifier: "autoescape",
    nodes.Include: "include",
    nodes.Import: "import",
    nodes.FromImport: "from",
    nodes.Extends: "extends",
}


@cache
def compile_prompt(source: str) -> Template:
    return SANDBOX.from_string(source)


@cache
def compile_filter(source: str) -> TemplateExpression:
    return SANDBOX.compile_expression(source)


def check_prompt(source: str, names: Collection[str]) -> None:
    if LOOKALIKE.search(source):
        raise ValueError("Laneway puts the <untrusted> tags around each value itself. Remove them")
    with _syntax("Write a Jinja template, such as: Summarise {{ payload.title }}"):
        _check_tree(SANDBOX.parse(source), names)
        compile_prompt(source)


def check_filter(source: str, names: Collection[str]) -> None:
    with _syntax("Write a Jinja expression with no braces around it, such as: payload.action == 'opened'"):
        compile_filter(source)
        _check_tree(SANDBOX.parse("{{ " + source + " }}"), names)


def _check_tree(tree: nodes.Template, names: Collection[str]) -> None:
    for kind, tag in REFUSED_TAGS.items():
        if tree.find(kind):
            raise ValueError(f"A hook's template cannot use {{% {tag} %}}. Remove it")
    # Jinja leaves these until run time when they stand inside a condition.
    for use in [*tree.find_all(nodes.Filter), *tree.find_all(nodes.Test)]:
        if use.name not in (SANDBOX.filters if isinstance(use, nodes.Filter) else SANDBOX.tests):
            raise ValueError(f"Line {use.lineno}: Jinja has nothing named `{use.name}`. Check its spelling")
    if unknown := sorted(meta.find_undeclared_variables(tree) - set(names)):
        raise ValueError(
            f"`{unknown[0]}` is unknown. This hook has only {' and '.join(names)}; "
            f"a field is written payload.{unknown[0]}, and text goes in quotes"
        )


@contextmanager
def _syntax(fix: str) -> Iterator[None]:
    try:
        yield
    except TemplateSyntaxError as error:
        raise ValueError(f"Line {error.lineno}: {str(error.message).rstrip('.')}. {fix}") from None
    except (RecursionError, SyntaxError):
        raise ValueError("It is nested too deeply. Simplify it") from None
