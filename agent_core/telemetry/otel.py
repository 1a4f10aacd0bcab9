"""The OpenTelemetry SDK behind traces.py: batches of spans, sent from a thread as OTLP over HTTP."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from opentelemetry import context, trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.environment_variables import (
    OTEL_EXPORTER_OTLP_HEADERS,
    OTEL_EXPORTER_OTLP_TRACES_HEADERS,
)
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.sampling import TraceIdRatioBased
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator
from opentelemetry.util.re import parse_env_headers

from agent_core.errors import LanewayError, SetupError
from agent_core.telemetry.traces import Span

PATH = "/v1/traces"
EXPORT_SECS = 2
W3C = TraceContextTextMapPropagator()


def _check_headers() -> None:
    """The SDK would print a malformed one, with the key in it."""
    logging.getLogger(parse_env_headers.__module__).disabled = True
    for variable in (OTEL_EXPORTER_OTLP_HEADERS, OTEL_EXPORTER_OTLP_TRACES_HEADERS):
        entries = filter(str.strip, os.environ.get(variable, "").split(","))
        if not all(parse_env_headers(entry, liberal=True) for entry in entries):
            raise SetupError(f"Write {variable} as name=value, with commas between headers.")


class _Span(Span):
    def __init__(self, span: trace.Span) -> None:
        self._span = span

    def note(self, **attributes: str | int) -> None:
        self._span.set_attributes({f"laneway.{name}": value for name, value in attributes.items()})

    def fail(self, code: str) -> None:
        self._span.set_status(trace.StatusCode.ERROR)
        self._span.set_attribute("error.type", code)


class Exporting:
    def __init__(self, endpoint: str, sample_ratio: float, replica: str, version: str) -> None:
        _check_headers()
        service = {"service.name": "laneway", "service.version": version, "service.instance.id": replica}
        # By the trace's id alone, so that replicas agree. A caller's sampled flag is ignored.
        self._provider = TracerProvider(TraceIdRatioBased(sample_ratio), Resource.create(service))
        url = endpoint.rstrip("/").removesuffix(PATH) + PATH
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(url, timeout=EXPORT_SECS)))
        self._tracer = self._provider.get_tracer("laneway")

    @contextmanager
    def span(self, name: str, attributes: Mapping[str, str | int]) -> Iterator[Span]:
        with self._tracer.start_as_current_span(
            name, record_exception=False, set_status_on_exception=False
        ) as started:
            span = _Span(started)
            span.note(**attributes)
            try:
                yield span
            except BaseException as error:
                span.fail(error.code if isinstance(error, LanewayError) else type(error).__name__)
                raise

    @contextmanager
    def continuing(self, parent: str | None) -> Iterator[None]:
        token = context.attach(W3C.extract({"traceparent": parent or ""}, context.Context()))
        try:
            yield
        finally:
            context.detach(token)

    def traceparent(self) -> str | None:
        headers: dict[str, str] = {}
        W3C.inject(headers)
        return headers.get("traceparent")

    def close(self) -> None:
        self._provider.shutdown()
