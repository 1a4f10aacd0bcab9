"""The built-in skills through which the agent and MCP clients reach the caller's notes."""

from typing import Annotated

from pydantic import AfterValidator, Field

from agent_core.memory.notes import Match, Notes
from agent_core.skills.function import FunctionSkill
from agent_core.skills.protocol import Kit, SkillContext, kit_of
from agent_core.text import to_json

MAX_TEXT_BYTES = 8000


def _within_bounds(text: str) -> str:
    # Not a maxLength in the schema: llama.cpp cannot build a grammar from one this large.
    if not text.strip() or len(text.encode()) > MAX_TEXT_BYTES:
        raise ValueError(f"it takes 1 to {MAX_TEXT_BYTES} bytes of text, not all blank")
    return text


Text = Annotated[str, AfterValidator(_within_bounds)]


def memory_skills(notes: Notes, max_output_chars: int) -> Kit:
    async def memory_store(text: Text, context: SkillContext) -> dict[str, str]:
        """Save a note for later: one lasting fact or preference, in words that make sense alone."""
        return {"id": await notes.add(context.principal, text)}

    async def memory_recall(
        query: Text, context: SkillContext, limit: Annotated[int, Field(ge=1, le=100)] = 5
    ) -> dict[str, list[Match]]:
        """Find saved notes by keywords, best first."""
        results = await notes.recall(context.principal, query, limit)
        # Fewer whole notes serve better than JSON that the output cap has cut.
        room = max_output_chars - len(to_json({"results": []}))
        for count, match in enumerate(results):
            room -= len(to_json(match)) + 1
            if room < 0 and count:
                return {"results": results[:count]}
        return {"results": results}

    return kit_of(
        FunctionSkill(memory_store, "local", "memory_store"),
        FunctionSkill(memory_recall, "read", "memory_recall"),
    )
