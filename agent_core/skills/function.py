"""The @skill decorator: a function's signature becomes a schema, and its docstring a description."""

import asyncio
import contextvars
import inspect
import re
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Annotated, Any, TypeVar, get_args, get_type_hints, overload

from pydantic import ConfigDict, Field, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema

from agent_core.errors import describe
from agent_core.skills.protocol import Effect, SkillContext, SkillError

F = TypeVar("F", bound=Callable[..., Any])
MARK = "__laneway_skill__"
NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
MAX_THREADS_PER_SKILL = 64


@overload
def skill(function: F, /) -> F: ...
@overload
def skill(*, effect: Effect = "external", name: str | None = None) -> Callable[[F], F]: ...
def skill(function: F | None = None, /, *, effect: Effect = "external", name: str | None = None) -> Any:
    """Offer a function to the agent and to MCP clients. The function itself stays callable as it was."""

    def mark(function: F) -> F:
        setattr(function, MARK, FunctionSkill(function, effect, name or function.__name__))
        return function

    if function is not None and not callable(function):
        raise TypeError('Give the effect by name, as in @skill(effect="read").')
    return mark(function) if function else mark


def skill_of(value: object) -> "FunctionSkill | None":
    return getattr(value, MARK, None) if inspect.isfunction(value) else None


class _NoFieldTitles(GenerateJsonSchema):
    """They only repeat the names, and cost tokens in every request."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class FunctionSkill:
    def __init__(self, function: Callable[..., Any], effect: Effect, name: str) -> None:
        if effect not in get_args(Effect):
            raise ValueError(f"The effect of {name} must be read, local or external, not {effect!r}.")
        if not NAME.fullmatch(name):
            raise ValueError(f"The name {name!r} must be up to 64 ASCII letters, digits, _ and -.")
        self.name = name
        self.effect = effect
        self.description = inspect.getdoc(function) or name.replace("_", " ")
        self._function = function
        self._threads = asyncio.Semaphore(MAX_THREADS_PER_SKILL)
        self._context_parameters: list[str] = []

        hints = get_type_hints(function, include_extras=True)
        fields: dict[str, Any] = {}
        for parameter in inspect.signature(function).parameters.values():
            if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                raise TypeError(f"{name} must take every argument by name, which `{parameter}` does not.")
            if parameter.name in ("self", "cls"):
                raise TypeError(f"{name} is a method. A skill is a function at the top of its module.")
            hint = hints.get(parameter.name, Any)
            if hint is SkillContext or SkillContext in get_args(hint):
                self._context_parameters.append(parameter.name)
                continue
            default = ... if parameter.default is parameter.empty else parameter.default
            # The prefix lets a parameter be called `json` or `schema`, which a model reserves.
            fields[f"arg_{parameter.name}"] = (Annotated[hint, Field(alias=parameter.name)], default)
        self._arguments = create_model(name, __config__=ConfigDict(extra="forbid"), **fields)
        self.input_schema = self._arguments.model_json_schema(schema_generator=_NoFieldTitles)
        self.input_schema.pop("title", None)

    def bind(self, arguments: str, context: SkillContext) -> Callable[[], Awaitable[object]]:
        try:
            checked = self._arguments.model_validate_json(arguments)
        except ValidationError as error:
            raise SkillError(f"Invalid arguments for {self.name}: {describe(error)}.") from None
        values = {field.removeprefix("arg_"): value for field, value in checked}
        call = partial(self._function, **values, **dict.fromkeys(self._context_parameters, context))
        return call if inspect.iscoroutinefunction(self._function) else partial(self._in_thread, call)

    async def _in_thread(self, call: Callable[[], object]) -> object:
        """Not an executor's thread: one that hangs would keep the process from ending."""
        loop = asyncio.get_running_loop()
        result: Future[object] = Future()
        result.set_running_or_notify_cancel()

        def run() -> None:
            try:
                result.set_result(call())
            except BaseException as error:  # noqa: BLE001 - handed to the caller
                result.set_exception(error if _can_cross(error) else RuntimeError(repr(error)))
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(self._threads.release)

        await self._threads.acquire()
        threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
        value = await asyncio.wrap_future(result)
        # A plain wrapper around an async function returns its coroutine.
        return await value if inspect.isawaitable(value) else value


def _can_cross(error: BaseException) -> bool:
    """Whether an asyncio future can carry it."""
    return isinstance(error, Exception) and not isinstance(error, StopIteration)
