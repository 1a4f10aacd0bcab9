"""Jinja's sandbox, taught to read JSON whose shape differs from one event to the next."""

from contextlib import suppress
from typing import Any, NoReturn

from jinja2 import ChainableUndefined, StrictUndefined, Undefined
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from gateway.hooks.events import NotJson
from gateway.hooks.untrusted import as_json, mark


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
    def __init__(self) -> None:
        super().__init__(undefined=Missing, finalize=lambda value: mark(None if _is_none(value) else value))
        self.tests["none"] = _is_none
        # The built-in one escapes for HTML, and fails on a missing field.
        self.filters["tojson"] = as_json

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


def _is_json(value: object) -> bool:
    return _is_none(value) or isinstance(value, dict | list | str)
