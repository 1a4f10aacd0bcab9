"""One admitted request to the admin API."""

from dataclasses import dataclass, field

from agent_core.identity.tokens import Caller
from agent_core.runtime import Runtime
from agent_core.services import Services
from agent_core.text import Json
from gateway.api.edge import Edge


@dataclass(frozen=True)
class Call:
    """`noted` goes into the audit log. A body does not, unless its endpoint adds a part of it there."""

    edge: Edge
    caller: Caller
    noted: Json = field(default_factory=dict)

    @property
    def runtime(self) -> Runtime:
        return self.edge.runtime

    @property
    def services(self) -> Services:
        return self.edge.runtime.services
