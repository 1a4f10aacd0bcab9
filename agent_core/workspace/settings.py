from pathlib import Path

from pydantic import Field

from agent_core.config.section import Section, Words


class WorkspaceSettings(Section):
    folder: str = Field(
        "workspace",
        min_length=1,
        description="Holds every principal's folder. A relative path starts at the home.",
    )
    read_only_roots: Words = Field(default_factory=list, description="Further folders that owners may read.")
    writable_roots: Words = Field(
        default_factory=list, description="Further folders that owners may read and change."
    )
    max_file_mb: int = Field(
        10, ge=1, le=100, description="The largest file that is read, searched or written."
    )
    max_total_mb: int = Field(
        500,
        ge=1,
        description="What the file skills and `git` let one workspace grow to, history included. Each "
        "entry counts as 4 KiB at least.",
    )
    timeout_secs: float = Field(
        10,
        gt=0,
        le=3600,
        description="The deadline of one `glob`, `grep` or `git`. A call may also wait 20 s for its turn.",
    )

    def volume(self, home: Path) -> Path:
        """The folder that holds every principal's."""
        return (home / Path(self.folder).expanduser()).resolve()
