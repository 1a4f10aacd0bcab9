"""Whose a key or a lane is, as far as its name tells. Names are compared whole, and never as patterns."""

from urllib.parse import unquote

from agent_core.backup.kinds import id_of, kind_of, slot_of
from agent_core.chats import notifications
from agent_core.memory import vectors
from agent_core.models.accounts import principal_in
from agent_core.store.keys import Key, memory_slot

MEMORY_TAG = memory_slot("").tag
# How the lanes of background work begin. Schedules lie beside their principal's notifications.
WORKFLOW = "workflow"
BACKGROUND = (notifications.LANE, WORKFLOW, "goal", "reflection")


def is_background(lane: str) -> bool:
    return lane.partition(":")[0] in BACKGROUND


def owners_of_lane(lane: str) -> set[str]:
    """A chat's lane does not say whether it is a person's or a group's."""
    match lane.partition("/")[0].split(":"):
        case ["chat", channel, _, chat]:
            return {f"{channel}:{chat}", f"{channel}:group:{chat}"}
        case ["hook", hook, *_]:
            return {f"hook:{hook}"}
        case [part, principal, *_] if part in ("api", "call", vectors.KIND, *BACKGROUND):
            return {unquote(principal)}
    return set()


def owner_of_slot(key: str) -> str | None:
    tag = slot_of(key).tag
    return unquote(tag.removeprefix(MEMORY_TAG)) if tag.startswith(MEMORY_TAG) else None


def owner_of_key(key: str) -> str | None:
    match kind_of(key):
        case Key.LOGS | Key.ACTIVE_LOGS | Key.CHAT | Key.GOALS | Key.SCHEDULES:
            return id_of(key)
        case Key.AUDIT | Key.AUDITED:
            return unquote(id_of(key).partition(":")[0])
        case Key.SPENT | Key.HOLDS:
            return principal_in(id_of(key))
        case Key.QUOTA:
            return id_of(key).partition(":")[2]
    return owner_of_slot(key)
