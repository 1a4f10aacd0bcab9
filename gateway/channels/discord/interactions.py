"""Reads a slash command or a tap on a button, and makes the response that Discord needs within 3 seconds."""

from agent_core.text import Json
from agent_core.turn.commands import parse_command
from gateway.channels.discord.payloads import attachment_of, in_server, parent_of, sender_of, snowflake
from gateway.channels.discord.routes import Routes
from gateway.channels.events import Event, Ignored, Message

PING, COMMAND, TAP = 1, 2, 3
PONG, SAY, DEFER = 1, 4, 5
STRING = 3
GROUP_DM = 3
# Where a command was used: a private chat between people, which the bot is not in.
AMONG_OTHERS = 2
SUPPRESS_EMBEDS, EPHEMERAL = 1 << 2, 1 << 6
NOT_TAKEN = "I cannot take this just now. Try again later."
NOTICES = {
    "stranger": "I only talk to people whom my owner has approved.",
    "refused": NOT_TAKEN,
    "dropped": NOT_TAKEN,
}


def read_interaction(interaction: Json, routes: Routes) -> Event:
    if interaction["type"] not in (COMMAND, TAP):
        return Ignored("ping" if interaction["type"] == PING else "ignored")
    member, data = interaction.get("member"), interaction["data"]
    user = member["user"] if member else interaction["user"]
    if user.get("bot"):
        return Ignored()
    place = interaction.get("channel") or {}
    key = str(interaction["id"])
    # The token is enough to answer one that names no channel.
    channel = snowflake(place.get("id") or interaction.get("channel_id") or user["id"])
    shared = interaction.get("context") == AMONG_OTHERS or place.get("type") == GROUP_DM
    where = in_server(channel, parent_of(place)) if member or interaction.get("guild_id") or shared else {}
    sender = sender_of(user, member)
    return Message(
        **({"chat": sender["sender"]} | where | sender),
        key=key,
        id=key,
        route=routes.write(channel, key, interaction["token"]),
        text=data["custom_id"] if interaction["type"] == TAP else _as_typed(data),
        attachments=list(map(attachment_of, data.get("resolved", {}).get("attachments", {}).values())),
        addressed=True,
        awaited=True,
    )


def first_response(outcome: str) -> Json:
    """Deferred only where a reply is sure to come. Any that follows a notice takes its place."""
    if outcome == "ping":
        return {"type": PONG}
    if outcome in ("accepted", "duplicate"):
        return {"type": DEFER}
    notice = NOTICES.get(outcome, "I cannot use that. Try /ask, or /help.")
    data = {"content": notice, "flags": EPHEMERAL | SUPPRESS_EMBEDS, "allowed_mentions": {"parse": []}}
    return {"type": SAY, "data": data}


def _as_typed(data: Json) -> str:
    words = [option["value"] for option in data.get("options", ()) if option.get("type", STRING) == STRING]
    command = parse_command(f"/{data['name']}")
    return " ".join([command, *words] if command else words)
