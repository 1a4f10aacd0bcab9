"""What a family of built-in skills is made from."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from agent_core.memory.embedder import choose_embedder
from agent_core.memory.notes import Notes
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

    @cached_property
    def notes(self) -> Notes:
        embedder = choose_embedder(self.settings.memory.embedder, self.home)
        return Notes(self.services.store, self.settings.memory, embedder() if embedder else None)

    @property
    def pager(self) -> Pager:
        return Pager(self.services.redact, self.settings.skills.max_output_chars)
