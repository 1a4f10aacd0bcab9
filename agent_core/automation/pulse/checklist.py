"""What of a HEARTBEAT.md is for the model."""

import re

from agent_core.persona.documents import HEARTBEAT, Documents
from agent_core.persona.texts import without_front_matter

COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
# A heading, a fence, or a line with no word after its bullet, number or box.
FRAMING = re.compile(r"\s*+(?:#++(?:\s.*)?|(?:```|~~~).*|(?:\d++[.)])?[\W_]*+(?:(?<=\[)[xX]\])?)")


async def checklist_of(documents: Documents, principal: str) -> str:
    """Empty unless it has an item. A template that nobody filled in has none."""
    stored = (await documents.private(principal, [HEARTBEAT])).get(HEARTBEAT, "")
    text = COMMENT.sub("", without_front_matter(stored)).strip()
    return "" if all(map(FRAMING.fullmatch, text.splitlines())) else text
