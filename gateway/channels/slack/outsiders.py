"""Tells who belongs to another organisation, in a channel that is shared with it."""

from agent_core.text import Json
from gateway.channels.slack.messages import is_direct, message_in


def wrote_from_outside(payload: Json) -> bool:
    shared, message = payload.get("is_ext_shared_channel"), message_in(payload["event"])
    file: Json = next(iter(message.get("files") or ()), {})
    team = message.get("user_team") or message.get("team") or file.get("user_team")
    if shared is False or not (shared or team):
        return False
    # In a shared channel, the payload's own team can be the sender's.
    install = next(iter(payload.get("authorizations") or ()), {} if shared else payload)
    ours = {install.get("team_id"), install.get("enterprise_id")} - {None}
    return bool(shared or ours) and team not in ours


def tapped_from_outside(payload: Json) -> bool:
    if not (team := payload["user"].get("team_id")) or is_direct(payload["channel"]["id"]):
        return False
    bot = payload.get("message", {}).get("bot_profile", {})
    return bool(team != (bot.get("team_id") or (payload.get("team") or {}).get("id", team)))
