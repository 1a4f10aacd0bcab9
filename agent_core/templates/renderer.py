"""Renders templates within bounds on time, memory and size, and never on the event loop."""

import asyncio
from pathlib import Path
from typing import Any

import orjson

from agent_core.children.parser import Parser
from agent_core.errors import LanewayError
from agent_core.text import Json

CPU_SECS = 2
MEMORY_BYTES = 512 * 1024 * 1024
# A short template of only these takes time in proportion to its values, and so needs no process.
MAX_TAME_NODES = 200
TAME_NODES = frozenset(
    {"Output", "TemplateData", "Name", "Const", "Getattr", "Getitem", "Test", "Filter"}
    | {"If", "CondExpr", "Compare", "Operand", "And", "Or", "Not"}
)
TAME_FILTERS = frozenset({"default", "length", "lower", "upper", "trim", "first", "last"})
TAME_TESTS = frozenset({"defined", "undefined", "none", "string", "number", "mapping"})


class TemplateFailed(LanewayError):
    code = "template_failed"


class Renderer:
    def __init__(self) -> None:
        self._apart = Parser(str(Path(__file__).with_name("apart.py")), MEMORY_BYTES, cpu_secs=CPU_SECS)

    async def value(self, template: object, variables: Json) -> Any:
        """Each text in `template` is one. Raises TemplateFailed."""
        return await self._render(template, variables, "value")

    async def prompt(self, template: str, variables: Json) -> str:
        """For a model: values are marked as untrusted, and cut so that it fits a message."""
        return str(await self._render(template, variables, "prompt"))

    async def _render(self, *task: Any) -> Any:
        answer = await asyncio.to_thread(_if_tame, *task) or await self._in_a_process(task)
        try:
            answered = orjson.loads(answer)
            orjson.dumps(answered)
        except (orjson.JSONDecodeError, orjson.JSONEncodeError):
            raise TemplateFailed("It gives a value that JSON cannot hold.") from None
        if "error" in answered:
            raise TemplateFailed(f"{answered['error'].rstrip('.')}.")
        return answered["value"]

    async def _in_a_process(self, task: object) -> bytes:
        try:
            ended = await self._apart.run(await asyncio.to_thread(orjson.dumps, task))
        except TimeoutError:
            raise TemplateFailed("It took too long.") from None
        if ended.returncode:
            raise TemplateFailed(
                f"It needs more than {CPU_SECS} seconds of processor time, or too much memory."
            )
        return ended.stdout


def _if_tame(template: object, variables: Json, form: Any) -> str | None:
    from jinja2 import nodes

    from agent_core.templates.filling import attempt, parse, texts_in

    used = [node for text in texts_in(template) if "{" in text for node in parse(text).find_all(nodes.Node)]
    is_tame = len(used) <= MAX_TAME_NODES and all(
        type(node).__name__ in TAME_NODES
        and (not isinstance(node, nodes.Filter) or node.name in TAME_FILTERS)
        and (not isinstance(node, nodes.Test) or node.name in TAME_TESTS)
        for node in used
    )
    return attempt(template, variables, form) if is_tame else None
