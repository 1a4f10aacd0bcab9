"""What a kind of background work is built from, once the skills and the models are ready."""

from dataclasses import dataclass

from agent_core.approvals.asking import Asker
from agent_core.automation.authority import Authority
from agent_core.kits.parts import Parts
from agent_core.lanes.runner import Runner
from agent_core.persona.prompt import Persona
from agent_core.skills.toolbox import Toolbox
from agent_core.skills.watchers import Watchers
from agent_core.telemetry.metrics import Metrics
from agent_core.turn.handler import TurnHandler
from agent_core.turn.queued_commands import QueuedCommands
from agent_core.turn.staffing import Staffing


@dataclass(frozen=True)
class Works:
    parts: Parts
    runner: Runner
    authority: Authority
    turns: TurnHandler
    commands: QueuedCommands
    toolbox: Toolbox
    asker: Asker
    staffing: Staffing
    metrics: Metrics
    watchers: Watchers
    persona: Persona
