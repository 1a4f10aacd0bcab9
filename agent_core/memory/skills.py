"""The built-in skills through which the agent and MCP clients reach the caller's memory."""

from typing import Annotated

from pydantic import Field

from agent_core.memory.notes import Notes, NoteText
from agent_core.memory.recall import Recall
from agent_core.memory.results import Match
from agent_core.safety.redaction import Redactor
from agent_core.skills.function import FunctionSkill
from agent_core.skills.protocol import Kit, SkillContext, kit_of
from agent_core.text import to_json

Limit = Annotated[int, Field(ge=1, le=100)]


def memory_skills(notes: Notes, recall: Recall, redact: Redactor, max_output_chars: int) -> Kit:
    async def memory_store(text: NoteText, context: SkillContext) -> dict[str, str]:
        """Save a note for later: one lasting fact or preference, in words that make sense alone."""
        return {"id": await notes.add(context.principal, redact(text))}

    async def memory_recall(
        query: NoteText, context: SkillContext, limit: Limit = 5
    ) -> dict[str, list[Match]]:
        """Find saved notes and passages of the knowledge base, best first."""
        return _fitting(await recall.facts(context.principal, query, limit), max_output_chars)

    async def memory_forget(id: NoteText, context: SkillContext) -> dict[str, bool]:  # noqa: A002 - as results name it
        """Erase a note, by the id that memory_recall gave. To correct one, also store the new one."""
        return {"forgotten": bool(await notes.forget(context.principal, id))}

    async def session_search(
        query: NoteText, context: SkillContext, limit: Limit = 5
    ) -> dict[str, list[Match]]:
        """Find messages of past conversations, best first."""
        return _fitting(await recall.messages(context.principal, query, limit), max_output_chars)

    return kit_of(
        FunctionSkill(memory_store, "local", "memory_store"),
        FunctionSkill(memory_recall, "read", "memory_recall"),
        FunctionSkill(memory_forget, "local", "memory_forget"),
        FunctionSkill(session_search, "read", "session_search"),
    )


def _fitting(results: list[Match], max_chars: int) -> dict[str, list[Match]]:
    """Fewer whole results serve better than JSON that the output cap has cut."""
    room = max_chars - len(to_json({"results": []}))
    for count, match in enumerate(results):
        room -= len(to_json(match)) + 1
        if room < 0 and count:
            return {"results": results[:count]}
    return {"results": results}
