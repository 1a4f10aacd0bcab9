"""Tells who belongs to another organisation, in a channel that is shared with it."""

from agent_core.text import Json
from gateway.channels.slack.messages import is_direct, message_in


def wrote_from_outside(payload: Json) -> bool:
    shared, message = payload.get("is_ext_shared_channel"), message_in(payload["event"])
    file: Json = next(iter(message.get("files") or ()), {})
    team = message.get("user_team") or message.get("team") or file.get("user_team")
    if shared is False or not (shared or team):
        return False
    # The payload's own team can be the sender's.
    ours = next(iter(payload.get("authorizations") or ()), payload)
    return not team or team not in (ours.get("team_id"), ours.get("enterprise_id"))


def tapped_from_outside(payload: Json) -> bool:
    if not (team := payload["user"].get("team_id")) or is_direct(payload["channel"]["id"]):
        return False
    ours = payload.get("message", {}).get("bot_profile", {}).get("team_id") or payload["team"]["id"]
    return bool(team != ours)
