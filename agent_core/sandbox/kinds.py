"""Builds the chosen sandbox and tries it. One that fails is never replaced by another."""

import asyncio
import tempfile
from pathlib import Path

from agent_core.config.faults import ConfigError, Fault
from agent_core.config.plugins import plugin_kinds
from agent_core.cuts import clip
from agent_core.sandbox.bubblewrap import SYSTEM, Bubblewrap
from agent_core.sandbox.container import Docker, Podman
from agent_core.sandbox.jobs import ENDING_SECS
from agent_core.sandbox.native import Native
from agent_core.sandbox.protocol import Sandbox, SandboxRequest
from agent_core.sandbox.settings import SandboxSettings

BUILT_IN = {built_in.kind: built_in for built_in in (Bubblewrap, Docker, Podman, Native)}
TRIAL = ("bash", "-c", "echo > tried")


async def working_sandbox(settings: SandboxSettings, home: Path, volume: Path) -> Sandbox:
    """Raises ConfigError. `volume` holds the workspaces."""
    kinds = plugin_kinds(home, Sandbox) | BUILT_IN
    if settings.kind not in kinds:
        raise ConfigError(Fault("sandbox.kind", f"It must be one of: {', '.join(kinds)}."))
    if settings.kind == Bubblewrap.kind:
        _require_hidden(home, volume)
    try:
        sandbox: Sandbox = kinds[settings.kind](settings)
        if not isinstance(sandbox, Native):
            await asyncio.wait_for(_try(sandbox, volume), 2 * ENDING_SECS)
    except ConfigError:
        raise
    except Exception as error:  # noqa: BLE001 - a plugin's sandbox must not stop the gateway
        raise _failed(settings.kind, f"{type(error).__name__}: {error}") from None
    return sandbox


async def _try(sandbox: Sandbox, volume: Path) -> None:
    # Where workspaces will be, since an engine may not see every folder that the gateway does.
    nearest = next(folder for folder in (volume, *volume.parents) if folder.is_dir())
    with tempfile.TemporaryDirectory(prefix=".trial-", dir=nearest) as name:
        folder = Path(name)
        result = await sandbox.run(SandboxRequest(argv=TRIAL, folder=folder))
        if not (folder / "tried").exists():
            limit = result.limit and f"It met the limit on {result.limit}."
            raise _failed(sandbox.kind, limit or result.output.strip() or "Its file did not arrive.")


def _failed(kind: str, cause: str) -> ConfigError:
    message = f"{kind} could not run a trial program that writes a file. {clip(cause, 500)}"
    return ConfigError(Fault("sandbox.kind", message))


def _require_hidden(*private: Path) -> None:
    for folder in private:
        if any(folder.is_relative_to(system) for system in SYSTEM):
            cause = f"Every program could read {folder}, which is in a system folder. Move it elsewhere."
            raise ConfigError(Fault("sandbox.kind", cause))
