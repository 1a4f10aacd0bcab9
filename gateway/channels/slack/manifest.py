"""The Slack app that this channel needs, as Slack's "From a manifest" takes it."""

import re

from agent_core.text import Json

# Each with the scope that it takes. Those of channels bring follow-ups, edits and a mention's files.
EVENTS = {
    "app_mention": "app_mentions:read",
    "message.channels": "channels:history",
    "message.groups": "groups:history",
    "message.im": "im:history",
    "message.mpim": "mpim:history",
}
SCOPES = sorted([*EVENTS.values(), "chat:write", "commands", "files:read", "reactions:write"])
MAX_NAME_CHARS = 31


def handle_of(name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", name.lower())) or "laneway"


def manifest(name: str, url: str | None) -> Json:
    """With no address it is for Socket Mode."""
    handle = handle_of(name)
    request = {"request_url": url} if url else {}
    command = {
        "command": f"/{handle}",
        "description": "Give the agent a command, in your direct messages",
        "usage_hint": "help | new | stop | status | link CODE",
        "should_escape": True,
    }
    return {
        "display_information": {
            "name": name,
            "description": "An AI agent. Write to it or mention it. !help lists its commands: write ! for /.",
        },
        "features": {
            "app_home": {
                "home_tab_enabled": False,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "bot_user": {"display_name": handle, "always_online": True},
            "slash_commands": [command | ({"url": url} if url else {})],
        },
        "oauth_config": {"scopes": {"bot": SCOPES}},
        "settings": {
            "event_subscriptions": request | {"bot_events": list(EVENTS)},
            "interactivity": {"is_enabled": True} | request,
            "org_deploy_enabled": False,
            "socket_mode_enabled": url is None,
            "token_rotation_enabled": False,
        },
    }
