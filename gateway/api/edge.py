"""What the endpoints share."""

from dataclasses import dataclass

from agent_core.runtime import Runtime
from gateway.api.vitals import Vitals
from gateway.guards.flood import FloodGuard
from gateway.guards.open_calls import OpenCalls
from gateway.guards.tokens import Gate
from gateway.settings import GatewaySettings


@dataclass(frozen=True)
class Edge:
    settings: GatewaySettings
    runtime: Runtime
    gate: Gate
    open_calls: OpenCalls
    pairing_flood: FloodGuard
    vitals: Vitals

    @classmethod
    def around(cls, runtime: Runtime, settings: GatewaySettings) -> "Edge":
        tokens = runtime.services.tokens
        return cls(
            settings=settings,
            runtime=runtime,
            gate=Gate(runtime, settings),
            open_calls=OpenCalls(tokens, runtime.hints),
            pairing_flood=FloodGuard(settings.pair_rate_limit_per_minute, "pairing attempts"),
            vitals=Vitals(tokens, runtime.metrics),
        )
