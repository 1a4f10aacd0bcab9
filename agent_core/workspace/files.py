"""The skills that read and change one file."""

import hashlib
from contextlib import suppress
from functools import partial
from typing import Annotated

from pydantic import Field

from agent_core.safety.redaction import MASK, Redactor
from agent_core.safety.untrusted import LOOKALIKE, REMOVED
from agent_core.skills.function import FunctionSkill
from agent_core.skills.protocol import Effect, Kit, SkillContext, SkillError, kit_of
from agent_core.store.store import Store
from agent_core.workspace.desk import Desk, about, draft_name, write
from agent_core.workspace.receipts import Receipt
from agent_core.workspace.roots import Roots
from agent_core.workspace.texts import decode, edited, page
from agent_core.workspace.tree import Place, Tree, Unfit
from agent_core.workspace.workspaces import Workspaces

Count = Annotated[int, Field(ge=0)]
MASKED = (
    "{mark} stands for text in it that you are not shown, which this would lose. "
    "Use file_edit, with an old_text that leaves {mark} out"
)


def file_skills(workspaces: Workspaces, roots: Roots, store: Store, redact: Redactor, max_chars: int) -> Kit:
    async def file_read(path: str, context: SkillContext, offset: Count = 1, limit: Count = 0) -> str:
        """Read a text file in your workspace. For a part, give its first line and number of lines."""

        def work(desk: Desk) -> str:
            with about(path), roots.tree_for(path, desk, context.role).locate(path) as place:
                # All of it, since the halves of a secret would pass redaction.
                text = redact(decode(place.read(desk.max_file_bytes)))
                return page(text, offset or 1, limit or None, max_chars)

        return await workspaces.run(context.principal, work)

    async def file_write(path: str, content: str, context: SkillContext) -> str:
        """Create or replace a file in your workspace."""

        def work(desk: Desk) -> str:
            with about(path):
                tree, data = roots.tree_for(path, desk, context.role, to_write=True), content.encode()
                desk.require_size(len(data))
                _refuse_copied_masks(content, tree, path, desk, redact)
                if tree == desk.tree:
                    desk.require_room(desk.growth(path, len(data)))
                write(tree, path, data, desk.mind_time)
            return f"Wrote {len(data)} bytes to {path}."

        return await workspaces.run(context.principal, work)

    async def file_edit(
        path: str, old_text: str, new_text: str, context: SkillContext, replace_all: bool = False
    ) -> str:
        """Replace exact text that occurs once in a workspace file."""
        receipt = Receipt(store, context)
        name = draft_name(hashlib.sha256(context.call_id.encode()).hexdigest()[:16])

        def work(desk: Desk) -> str:
            with about(path):
                tree = roots.tree_for(path, desk, context.role, to_write=True)
                with tree.locate(path) as place:
                    # The receipt is written while the draft exists, and the draft goes in the very step
                    # that makes the edit. So these two tell whether it was made, wherever a crash fell.
                    if (first := desk.wait(receipt.read())) and not place.beside(name).status():
                        return first
                    old = place.read(desk.max_file_bytes)
                    _refuse_copied_masks(old_text, tree, path, desk, redact)
                    new, count = edited(old, old_text, new_text, replace_all, desk.max_file_bytes)
                    desk.require_size(len(new))
                    if tree == desk.tree:
                        desk.require_room(len(new) - len(old))
                    result = f"Edited {path} in {count} place{'s' * (count > 1)}."
                    _commit(desk, place.draft(name, new), place, receipt, result)
            return result

        return await workspaces.run(context.principal, work)

    make = partial(FunctionSkill, timeout_secs=workspaces.deadline_secs)
    most: Effect = "external" if roots.any_writable else "local"
    kit = kit_of(
        make(file_read, "read", "file_read", untrusted=True),
        make(file_write, most, "file_write", effect_for=roots.effect_of_writing),
        make(file_edit, most, "file_edit", effect_for=roots.effect_of_writing),
    )
    kit["file_read"].briefing = roots.briefing()
    return kit


def _refuse_copied_masks(text: str, tree: Tree, path: str, desk: Desk, redact: Redactor) -> None:
    if MASK not in text and REMOVED not in text:
        return
    whole = ""
    with suppress(Unfit, OSError), tree.locate(path) as place:
        whole = decode(place.read(desk.max_file_bytes))
    for mark, hides in ((MASK, redact(whole) != whole), (REMOVED, LOOKALIKE.search(whole))):
        if hides and text.count(mark) > whole.count(mark):
            raise Unfit(MASKED.format(mark=mark))


def _commit(desk: Desk, draft: Place, place: Place, receipt: Receipt, result: str) -> None:
    desk.wait(receipt.write(result))
    try:
        desk.mind_time()
    except SkillError:
        desk.wait(receipt.write(""))
        draft.remove()
        raise
    draft.move_to(place)
