"""OpenTelemetry spans. Until an endpoint is set, the library is not imported and a span costs nothing.

A span holds ids, counts and error codes: never a message, an error's words or a principal's name.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.metadata import version
from importlib.util import find_spec
from typing import TYPE_CHECKING

from pydantic import Field, field_validator

from agent_core.config.extras import how_to_install
from agent_core.config.section import BaseUrl, Section

if TYPE_CHECKING:
    from agent_core.telemetry.otel import Exporting

_exporting: Exporting | None = None


class TraceSettings(Section):
    endpoint: BaseUrl | None = Field(
        None, description="An OTLP/HTTP collector, such as `http://localhost:4318`. It turns traces on."
    )
    sample_ratio: float = Field(1, ge=0, le=1, description="The share of traces that are sent.")

    @field_validator("endpoint")
    @classmethod
    def _installed(cls, endpoint: BaseUrl) -> BaseUrl:
        if not (find_spec("opentelemetry") and find_spec("opentelemetry.sdk")):
            raise ValueError(f"Traces need an extra: {how_to_install('traces')}")
        return endpoint


class Span:
    """One that goes nowhere."""

    def note(self, **attributes: str | int) -> None: ...

    def fail(self, code: str) -> None: ...


_NO_SPAN = nullcontext(Span())


@contextmanager
def exporting_traces(settings: TraceSettings, replica: str) -> Iterator[None]:
    """Spans are the whole process's, as logs are. Leaving blocks while the last ones are sent."""
    global _exporting
    if settings.endpoint:
        from agent_core.telemetry.otel import Exporting

        _exporting = Exporting(str(settings.endpoint), settings.sample_ratio, replica, version("laneway"))
    try:
        yield
    finally:
        if _exporting:
            _exporting.close()
        _exporting = None


def span(name: str, **attributes: str | int) -> AbstractContextManager[Span]:
    return _exporting.span(name, attributes) if _exporting else _NO_SPAN


def continuing(parent: str | None) -> AbstractContextManager[object]:
    """Spans inside belong to the trace that a W3C `traceparent` names, or else to a new one."""
    return _exporting.continuing(parent) if _exporting else _NO_SPAN


def traceparent() -> str | None:
    return _exporting.traceparent() if _exporting else None
