"""The agent behind Laneway. These names are its whole public API: what a plugin needs."""

from agent_core.skills.function import skill
from agent_core.skills.protocol import SkillContext, SkillError

__all__ = ["SkillContext", "SkillError", "skill"]
