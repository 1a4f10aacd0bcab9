"""The core's settings: each feature's own model, side by side."""

from pydantic import Field

from agent_core.agents.agents import Agents
from agent_core.agents.settings import AgentProfile, RoutingSettings
from agent_core.automation.goals.settings import GoalSettings
from agent_core.automation.notifications.settings import NotificationSettings
from agent_core.automation.pulse.settings import PulseSettings
from agent_core.automation.reflection.settings import ReflectionSettings
from agent_core.automation.schedules.settings import ScheduleSettings
from agent_core.automation.settings import AutomationSettings
from agent_core.automation.workflows.settings import WorkflowSettings
from agent_core.config.section import Section
from agent_core.egress.settings import EgressSettings
from agent_core.lanes.settings import LaneSettings
from agent_core.media.settings import MediaSettings, TranscriptionSettings
from agent_core.memory.settings import MemorySettings
from agent_core.models.settings import BudgetSettings
from agent_core.providers.environment import provider_from_environment
from agent_core.providers.lineup import Lineup
from agent_core.providers.settings import ChosenProvider, ProviderSettings
from agent_core.remotes.settings import McpSettings
from agent_core.sandbox.settings import SandboxSettings
from agent_core.sessions.history import SessionSettings
from agent_core.skills.settings import AuditSettings, AutonomySettings, RolesSettings, SkillSettings
from agent_core.spawning.settings import SpawnSettings
from agent_core.store.client import RedisSettings
from agent_core.telemetry.logs import LogSettings
from agent_core.telemetry.traces import TraceSettings
from agent_core.turn.settings import AgentSettings
from agent_core.web.settings import WebSettings
from agent_core.workspace.settings import WorkspaceSettings


class CoreSettings(Section):
    redis: RedisSettings = RedisSettings()
    lanes: LaneSettings = LaneSettings()
    providers: dict[str, ProviderSettings] = Field(default_factory=dict)
    agent: AgentSettings = AgentSettings()
    agents: dict[str, AgentProfile] = Field(default_factory=dict)
    budget: BudgetSettings = BudgetSettings()
    routing: RoutingSettings = RoutingSettings()
    spawning: SpawnSettings = SpawnSettings()
    automation: AutomationSettings = AutomationSettings()
    goals: GoalSettings = GoalSettings()
    notifications: NotificationSettings = NotificationSettings()
    pulse: PulseSettings = PulseSettings()
    reflection: ReflectionSettings = ReflectionSettings()
    schedules: ScheduleSettings = ScheduleSettings()
    workflows: WorkflowSettings = WorkflowSettings()
    sessions: SessionSettings = SessionSettings()
    autonomy: AutonomySettings = AutonomySettings()
    roles: RolesSettings = RolesSettings()
    skills: SkillSettings = SkillSettings()
    audit: AuditSettings = AuditSettings()
    workspace: WorkspaceSettings = WorkspaceSettings()
    sandbox: SandboxSettings = SandboxSettings()
    egress: EgressSettings = EgressSettings()
    web: WebSettings = WebSettings()
    mcp: McpSettings = McpSettings()
    memory: MemorySettings = MemorySettings()
    media: MediaSettings = MediaSettings()
    transcription: TranscriptionSettings = TranscriptionSettings()
    log: LogSettings = LogSettings()
    traces: TraceSettings = TraceSettings()

    def choose_provider(self) -> ChosenProvider | None:
        """The first that a turn asks, unless its agent or conversation has another."""
        if self.agent.provider is None and not self.providers:
            return provider_from_environment()
        name = Lineup(self.providers, self.agent.provider, self.agent.fallback).default[0]
        return ChosenProvider(name, self.providers[name], f"providers.{name}")

    def lineup(self) -> Lineup:
        return Lineup(
            self.all_providers(), self.agent.provider, self.agent.fallback, self.roles.member.models
        )

    def all_providers(self) -> dict[str, ProviderSettings]:
        chosen = None if self.providers else self.choose_provider()
        return {chosen.name: chosen.settings} if chosen else self.providers

    def all_agents(self) -> Agents:
        return Agents(self.agents, self.routing, self.all_providers())
