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
from agent_core.local_model.settings import LocalModelSettings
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
    redis: RedisSettings = Field(RedisSettings(), description="The store that all replicas share.")
    lanes: LaneSettings = Field(LaneSettings(), description="Queues, leases and deadlines of turns.")
    providers: dict[str, ProviderSettings] = Field(
        default_factory=dict, description="Models, by a name of your choice."
    )
    local_model: LocalModelSettings = Field(
        LocalModelSettings(), description="A model that runs on the gateway's own machine."
    )
    agent: AgentSettings = Field(AgentSettings(), description="What every turn starts from.")
    agents: dict[str, AgentProfile] = Field(
        default_factory=dict, description="Agents, by name, each with its own persona, model and skills."
    )
    budget: BudgetSettings = Field(BudgetSettings(), description="Caps on spending.")
    routing: RoutingSettings = Field(RoutingSettings(), description="Which agent gets a message.")
    spawning: SpawnSettings = Field(SpawnSettings(), description="Sub-agents.")
    automation: AutomationSettings = Field(
        AutomationSettings(), description="What all background work shares."
    )
    goals: GoalSettings = Field(
        GoalSettings(), description="Goals, which the agent works on in the background."
    )
    notifications: NotificationSettings = Field(
        NotificationSettings(), description="Messages that nobody asked for in a turn."
    )
    pulse: PulseSettings = Field(PulseSettings(), description="The agent's periodic look at its checklist.")
    reflection: ReflectionSettings = Field(
        ReflectionSettings(), description="Notes drawn from past sessions."
    )
    schedules: ScheduleSettings = Field(ScheduleSettings(), description="Reminders and recurring work.")
    workflows: WorkflowSettings = Field(WorkflowSettings(), description="Runs of workflows.")
    sessions: SessionSettings = Field(SessionSettings(), description="The history of conversations.")
    autonomy: AutonomySettings = Field(AutonomySettings(), description="What skills may do without asking.")
    roles: RolesSettings = Field(RolesSettings(), description="What each role may use.")
    skills: SkillSettings = Field(SkillSettings(), description="Limits on skill calls.")
    audit: AuditSettings = Field(AuditSettings(), description="The record of skill calls.")
    workspace: WorkspaceSettings = Field(WorkspaceSettings(), description="The folders of the file skills.")
    sandbox: SandboxSettings = Field(
        SandboxSettings(), description="Where `shell` and `code_run` run programs."
    )
    egress: EgressSettings = Field(EgressSettings(), description="What the web skills may reach.")
    web: WebSettings = Field(WebSettings(), description="Search and the browser.")
    mcp: McpSettings = Field(McpSettings(), description="Other MCP servers.")
    memory: MemorySettings = Field(MemorySettings(), description="Notes, knowledge and recall.")
    media: MediaSettings = Field(MediaSettings(), description="Photos and documents that people send.")
    transcription: TranscriptionSettings = Field(TranscriptionSettings(), description="Voice notes.")
    log: LogSettings = Field(LogSettings(), description="The log.")
    traces: TraceSettings = Field(TraceSettings(), description="OpenTelemetry traces.")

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
