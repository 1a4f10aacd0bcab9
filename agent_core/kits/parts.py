"""What a family of built-in skills is made from."""

from dataclasses import dataclass, field
from pathlib import Path

from agent_core.paging import Pager
from agent_core.services import Services
from agent_core.settings import CoreSettings
from agent_core.skills.changes import Changes
from agent_core.store.hints import Hints
from agent_core.workspace.workspaces import Workspaces


@dataclass(frozen=True)
class Parts:
    settings: CoreSettings
    home: Path
    services: Services
    hints: Hints
    workspaces: Workspaces
    changes: Changes = field(default_factory=Changes)

    @property
    def pager(self) -> Pager:
        return Pager(self.services.redact, self.settings.skills.max_output_chars)
