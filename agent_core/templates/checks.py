"""Finds in a template what would otherwise fail each time that it is rendered. All raise ValueError."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from jinja2 import TemplateSyntaxError, meta, nodes

from agent_core.safety.untrusted import LOOKALIKE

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


def check_unmarked(source: str) -> None:
    if LOOKALIKE.search(source):
        raise ValueError("Laneway puts the <untrusted> tags around each value itself. Remove them")


def check_tree(tree: nodes.Template, whose: str) -> None:
    for kind, tag in REFUSED_TAGS.items():
        if tree.find(kind):
            raise ValueError(f"A {whose}'s template cannot use {{% {tag} %}}. Remove it")
    sandbox = tree.environment
    assert sandbox
    # Jinja leaves these until run time when they stand inside a condition.
    for use in [*tree.find_all(nodes.Filter), *tree.find_all(nodes.Test)]:
        if use.name not in (sandbox.filters if isinstance(use, nodes.Filter) else sandbox.tests):
            raise ValueError(f"Line {use.lineno}: Jinja has nothing named `{use.name}`. Check its spelling")


def unknown_variable(tree: nodes.Template, names: Collection[str]) -> str | None:
    assert tree.environment
    tracker = meta.TrackingCodeGenerator(tree.environment)
    # Whatever the sandbox says, it would work out each constant expression.
    tracker.optimizer = None
    tracker.visit(tree)
    return min(tracker.undeclared_identifiers - set(names), default=None)


@contextmanager
def syntax(fix: str) -> Iterator[None]:
    try:
        yield
    except TemplateSyntaxError as error:
        raise ValueError(f"Line {error.lineno}: {str(error.message).rstrip('.')}. {fix}") from None
    except (RecursionError, SyntaxError):
        raise ValueError("It is nested too deeply. Simplify it") from None
