from pathlib import Path

from pydantic import Field

from agent_core.config.section import Section, Words


class WorkspaceSettings(Section):
    folder: str = Field("workspace", min_length=1)
    read_only_roots: Words = Field(default_factory=list)
    writable_roots: Words = Field(default_factory=list)
    max_file_mb: int = Field(10, ge=1, le=100)
    max_total_mb: int = Field(500, ge=1)
    timeout_secs: float = Field(10, gt=0, le=3600)

    def volume(self, home: Path) -> Path:
        """The folder that holds every principal's."""
        return (home / Path(self.folder).expanduser()).resolve()
