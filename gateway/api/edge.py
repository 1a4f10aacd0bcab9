"""What the endpoints share."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from agent_core.automation.workflows.service import Workflows, workflows_of
from agent_core.runtime import Runtime
from agent_core.turn.resends import Resends
from gateway.api.inbox import OwnersInbox
from gateway.api.openai.files import Files
from gateway.api.vitals import Vitals
from gateway.channels.configured import Configured
from gateway.channels.layer import Channels
from gateway.guards.address import PublicAddress
from gateway.guards.bulk import Bulk
from gateway.guards.call_caps import CallCaps
from gateway.guards.flood import FloodGuard
from gateway.guards.issuer import Issuers
from gateway.guards.open_calls import OpenCalls
from gateway.guards.tokens import Gate
from gateway.hooks import runs
from gateway.hooks.settings import HookSettings
from gateway.live.fitting import Fitted
from gateway.live.in_force import InForce
from gateway.oauth.documents import Documents
from gateway.settings import GatewaySettings, OAuthSettings, Settings


@dataclass
class Edge:
    settings: GatewaySettings
    in_force: InForce
    address: PublicAddress
    runtime: Runtime
    gate: Gate
    open_calls: OpenCalls
    call_caps: CallCaps
    pairing_flood: FloodGuard
    vitals: Vitals
    inbox: OwnersInbox
    channels: Channels
    hooks: Mapping[str, HookSettings]
    oauth: OAuthSettings
    oauth_flood: FloodGuard
    issuers: Issuers
    documents: Documents
    bulk: Bulk
    resends: Resends
    files: Files
    strangers_flood: FloodGuard
    workflows: Workflows = field(init=False)
    longest_wait_secs: float = field(init=False)

    @classmethod
    def around(cls, runtime: Runtime, in_force: InForce, *, by_tunnel: bool = False) -> "Edge":
        settings, channels = in_force.settings, in_force.fitted.channels
        address = PublicAddress.of(settings.gateway, by_tunnel=by_tunnel)
        issuers = Issuers(settings, address)
        edge = cls(
            settings=settings.gateway,
            in_force=in_force,
            address=address,
            runtime=runtime,
            gate=Gate(runtime, settings.gateway, issuers),
            open_calls=OpenCalls(runtime.services.tokens, runtime.hints),
            call_caps=CallCaps(settings.gateway),
            pairing_flood=FloodGuard(settings.gateway.pair_rate_limit_per_minute, "pairing attempts"),
            vitals=Vitals(runtime.services, runtime.metrics, channels),
            inbox=OwnersInbox(runtime.approvals, runtime.hints),
            channels=Channels(channels, runtime, settings, address),
            hooks=settings.hooks,
            oauth=settings.oauth,
            oauth_flood=FloodGuard(settings.gateway.unauthorized_rate_limit_per_minute, "OAuth requests"),
            issuers=issuers,
            documents=Documents(settings.oauth),
            bulk=Bulk(runtime.services.lanes.backlog),
            resends=Resends(runtime.services.shards, settings.lanes),
            files=Files(runtime.media, settings.media),
            strangers_flood=FloodGuard(
                settings.gateway.unauthorized_rate_limit_per_minute, "requests without a valid token"
            ),
        )
        edge._join_crew(settings, channels)
        in_force.adopt = edge._adopt
        return edge

    def _adopt(self, fitted: Fitted) -> None:
        """Puts changed live settings in force. Nothing here waits, so no job meets half a change."""
        settings, channels = fitted.settings, fitted.channels
        self.runtime.adopt(settings)
        self.settings = self.call_caps.settings = gateway = settings.gateway
        self.hooks = settings.hooks
        self.gate.quota.per_minute = gateway.webhook_rate_limit_per_minute
        self.pairing_flood.limit_to(gateway.pair_rate_limit_per_minute)
        for guard in (self.oauth_flood, self.strangers_flood):
            guard.limit_to(gateway.unauthorized_rate_limit_per_minute)
        self._join_crew(settings, channels)

    def _join_crew(self, settings: Settings, channels: Mapping[str, Configured]) -> None:
        runtime, services = self.runtime, self.runtime.services
        runtime.turns.listed_skills = {name: hook.rights for name, hook in settings.hooks.items()}
        self.workflows = workflows_of(settings, services.shards, services.lanes, services.quotas)
        runtime.runner.handle(runs.KIND, runs.WorkflowEvents(settings.hooks, self.workflows))
        self.longest_wait_secs = settings.lanes.longest_wait_secs + settings.autonomy.approval_timeout_secs
        self.channels.adopt(channels, settings)
