"""Jinja's sandbox, taught to read JSON whose shape differs from one event to the next."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NoReturn

from jinja2 import ChainableUndefined, StrictUndefined, Template, Undefined, pass_context
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from agent_core.templates.untrusted import CUT, as_json, mark
from agent_core.text import NotJson

# A loop over a long list stops here. It is well above a message's size, to leave `fit` a choice.
MAX_RENDERED_CHARS = 1_000_000
FENCE = re.compile(r"```(?:json)?(.*?)```", re.DOTALL)


class Missing(ChainableUndefined):
    """A field that is absent or null: empty as text, zero as a number, and neither more nor less than any."""

    __slots__ = ()
    __hash__ = ChainableUndefined.__hash__

    def __eq__(self, other: object) -> bool:
        return _is_none(other)

    def _never(self, other: object) -> Any:
        return False

    def _zero(self) -> Any:
        return 0

    __lt__ = __le__ = __gt__ = __ge__ = _never
    __int__ = _zero

    def __float__(self) -> float:  # type: ignore[override]
        return 0.0


def _is_none(value: object) -> bool:
    return value is None or type(value) in (Missing, Undefined)


class Sandbox(ImmutableSandboxedEnvironment):
    def __init__(self, write: Callable[[object], str] = mark) -> None:
        """`write` turns a value into text."""
        # With no optimiser and a finaliser that wants a context, compiling works out no `9 ** 9 ** 9`.
        super().__init__(
            undefined=Missing,
            finalize=pass_context(lambda _, value: write(None if _is_none(value) else value)),
            optimized=False,
        )
        self.tests["none"] = _is_none
        # The built-in one escapes for HTML, and fails on a missing field.
        self.filters["tojson"] = as_json
        self.filters["fromjson"] = _from_json

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self._field(obj, attribute) if _is_json(obj) else super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        return self._field(obj, argument) if _is_json(obj) else super().getitem(obj, argument)

    def _field(self, value: Any, name: Any) -> Any:
        """Never a method, or `payload.items` and `issue.title` would depend on Python's types."""
        if _is_none(value):
            return Missing()
        if isinstance(value, NotJson) and isinstance(name, str):
            # Were it merely missing, a malformed body would pass for an empty event.
            return StrictUndefined("The body is not valid JSON, so it has no fields", value, name)
        with suppress(LookupError, TypeError):
            if (found := value[name]) is not None:
                return found
        return Missing(obj=value, name=name)

    def call(self, context: Context, callee: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Only here is it known that a method was meant, as in `payload.ref.startswith("v")`."""
        if isinstance(callee, Undefined):
            if not _is_json(callee._undefined_obj):
                return callee
            callee = super().getattr(callee._undefined_obj, str(callee._undefined_name))
        return super().call(context, callee, *args, **kwargs)

    def unsafe_undefined(self, obj: Any, attribute: str) -> NoReturn:
        """Jinja would give a missing value, which renders as nothing and so hides the refusal."""
        raise SecurityError(f"The sandbox does not allow `{attribute}`")


def pieces_of(template: Template, variables: Mapping[str, object]) -> Iterator[str]:
    """Ends with CUT where there would be too much."""
    length = 0
    for piece in template.generate(variables):
        yield piece
        length += len(piece)
        if length > MAX_RENDERED_CHARS:
            yield CUT
            return


def _from_json(text: object) -> object:
    """Models like to put JSON in a code fence."""
    with suppress(ValueError):
        return json.loads(str(text))
    fenced = FENCE.search(str(text))
    return json.loads(fenced[1] if fenced else str(text))


def _is_json(value: object) -> bool:
    return _is_none(value) or isinstance(value, dict | list | str)
