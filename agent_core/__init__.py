"""The agent behind Laneway. These names are its whole public API: what a plugin needs."""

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
