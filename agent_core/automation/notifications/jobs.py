"""How background work sends a notification. Turns, which are in a layer below, send them too."""

from agent_core.chats.notifications import lane_of, notification

__all__ = ["lane_of", "notification"]
