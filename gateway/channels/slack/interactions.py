"""Reads a tap on a button, and a slash command."""

from agent_core.text import Json
from agent_core.turn.commands import Command, parse_command
from gateway.channels.events import Event, Ignored, Message
from gateway.channels.slack.messages import is_direct, place_of
from gateway.channels.slack.words import as_plain_text, with_command

SLASH_IN_CHANNEL = "slash_in_channel"
HOW_IN_A_CHANNEL = (
    "Nothing was done: here each thread is a conversation, and Slack has no slash commands in threads. "
    "Mention me in the thread with a command such as `!new` or `!stop`, or use this in our direct messages."
)


def read_tap(payload: Json) -> Event:
    action, user = payload["actions"][0], payload["user"]
    if not (action.get("value") and (message := payload.get("message"))):
        return Ignored()
    return Message(
        **place_of(payload["channel"]["id"], user["id"], message),
        key=f"{user['id']} {action['action_ts']}",
        sender=user["id"],
        sender_name=user.get("name") or "",
        text=action["value"],
        addressed=True,
        tap=action["action_ts"],
    )


def read_slash_command(form: Json) -> Event:
    """It has no route, since it may have been typed among other people's direct messages."""
    if not is_direct(form["channel_id"]):
        return Ignored(SLASH_IN_CHANNEL)
    words = as_plain_text(form.get("text") or "")
    if parse_command(form["command"]):
        text = f"{form['command']} {words}".strip()
    else:
        text = with_command(with_command(words), sign="") or Command.HELP
    return Message(
        key=form["trigger_id"],
        id=form["trigger_id"],
        chat=form["user_id"],
        sender=form["user_id"],
        sender_name=form.get("user_name") or "",
        text=text,
    )
