"""Every family of resources."""

from agent_core.automation.workflows.runs import Runs
from agent_core.memory.memory import Memory
from agent_core.resources.family import Family
from agent_core.resources.knowledge import KnowledgeResources
from agent_core.resources.notes import NoteResources
from agent_core.resources.runs import RunResources
from agent_core.resources.sessions import SessionResources
from agent_core.sessions.sessions import Sessions


def families_of(sessions: Sessions, memory: Memory, runs: Runs) -> list[Family]:
    return [
        SessionResources(sessions),
        NoteResources(memory.notes),
        KnowledgeResources(memory.index),
        RunResources(runs),
    ]
