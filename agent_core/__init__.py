"""The agent behind Laneway. These names are its whole public API: what a plugin needs."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agent_core.memory.embedder import Embedder
    from agent_core.providers.protocol import Failure, ModelRequest, Provider, ProviderError
    from agent_core.sandbox.protocol import Sandbox, SandboxRequest, SandboxResult
    from agent_core.skills.function import skill
    from agent_core.skills.hooks import SkillEvent, TurnEvent, guard, hook
    from agent_core.skills.protocol import Attachment, SkillBroken, SkillContext, SkillError

__all__ = [
    "Attachment",
    "Embedder",
    "Failure",
    "ModelRequest",
    "Provider",
    "ProviderError",
    "Sandbox",
    "SandboxRequest",
    "SandboxResult",
    "SkillBroken",
    "SkillContext",
    "SkillError",
    "SkillEvent",
    "TurnEvent",
    "guard",
    "hook",
    "skill",
]
_MODULES = (
    "skills.protocol",
    "skills.function",
    "skills.hooks",
    "providers.protocol",
    "sandbox.protocol",
    "memory.embedder",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Imports on first use, since every command passes through this file, --help too."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        modules = (import_module(f"{__name__}.{module}") for module in _MODULES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
