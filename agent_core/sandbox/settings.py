from pydantic import Field

from agent_core.config.section import Section, Words

MB = 1024 * 1024
# Where a sandboxed program finds the workspace. The file skills take this name for it too.
INSIDE = "/workspace"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


class SandboxSettings(Section):
    enabled: bool = Field(False, description="Offers `shell` and `code_run`.")
    kind: str = Field(
        "bubblewrap",
        description="What confines programs: `bubblewrap`, `docker`, `podman`, `native`, or a plugin's kind.",
    )
    network: bool = Field(
        False, description="Lets programs use the network, with none of the web skills' rules."
    )
    timeout_secs: float = Field(
        60,
        gt=0,
        le=86_400,
        description="The deadline of one run. A call may wait as long again for a free place, so `laneway "
        "config check` wants twice this, plus 15, to be less than `lanes.turn_timeout_secs`.",
    )
    memory_mb: int = Field(1024, ge=16, le=2**24, description="Memory for all processes of a run together.")
    max_processes: int = Field(128, ge=8, le=2**20, description="Processes and threads of a run.")
    max_file_mb: int = Field(
        100,
        ge=1,
        le=2**24,
        description="The largest file that a program may write, and the size of its `/tmp`.",
    )
    max_output_bytes: int = Field(
        30_000, ge=100, le=10 * MB, description="Of longer output, the start and the end are kept."
    )
    max_concurrent: int = Field(4, ge=1, description="Runs at once on one replica.")
    image: str | None = Field(
        None, pattern=r"^\w\S*$", description="For `docker` and `podman`: an image that is already pulled."
    )
    programs: Words = Field(
        default_factory=list,
        description="For `native`: the programs that may start, by name or absolute path.",
    )
