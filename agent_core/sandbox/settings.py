from pydantic import Field

from agent_core.config.section import Section, Words

MB = 1024 * 1024
# Where a sandboxed program finds the workspace. The file skills take this name for it too.
INSIDE = "/workspace"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


class SandboxSettings(Section):
    enabled: bool = False
    kind: str = "bubblewrap"
    network: bool = False
    timeout_secs: float = Field(60, gt=0, le=86_400)
    memory_mb: int = Field(1024, ge=16, le=2**24)
    max_processes: int = Field(128, ge=8, le=2**20)
    max_file_mb: int = Field(100, ge=1, le=2**24)
    max_output_bytes: int = Field(30_000, ge=100, le=10 * MB)
    max_concurrent: int = Field(4, ge=1)
    image: str | None = Field(None, pattern=r"^\w\S*$")
    programs: Words = Field(default_factory=list)
