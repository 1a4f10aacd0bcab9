"""Posts or edits one message."""

import re

from agent_core.text import Json
from agent_core.turn.commands import parse_command
from gateway.channels.protocol import Outgoing
from gateway.channels.slack.api import Declined, WebApi
from gateway.channels.slack.markup import with_addresses_linked

# A section takes 3,000 characters, and may end in the hint.
MAX_SECTION_CHARS = 2940
MAX_LABEL_CHARS = 75
MAX_BUTTONS_IN_A_BLOCK = 25
HINT = "In Slack, write ! in place of /, as in !{}."
_SLASHED_WORD = re.compile(r"(?<!\S)/[a-z]+(?=[.,:;]?(?:\s|$))")


async def send(api: WebApi, message: Outgoing) -> str:
    """The id includes the conversation's, which an edit needs and a post to a person does not."""
    text = _with_hint(message)
    # No unfurls, since Slack would fetch whatever address the model was talked into writing.
    content: Json = {"text": text, "blocks": _blocks(text, message), "link_names": False}
    content |= {"unfurl_links": False, "unfurl_media": False}
    if message.replaces:
        channel, _, ts = message.replaces.partition(" ")
        try:
            # Only with `parse` off does an edit take link markup, and then it links no bare address.
            linked = content | {"text": with_addresses_linked(text), "parse": "none"}
            await api.call("chat.update", channel=channel, ts=ts, **linked)
        except Declined:
            pass  # It was deleted, or the workspace forbids edits.
        else:
            return message.replaces

    content |= {"channel": message.to.route or message.to.chat, "thread_ts": message.to.thread}
    try:
        posted = await api.call("chat.postMessage", **content)
    except Declined as declined:
        if not declined.error.startswith("invalid_blocks"):
            raise
        posted = await api.call("chat.postMessage", **content | {"text": message.plain, "blocks": None})
    return f"{posted.get('channel', content['channel'])} {posted['ts']}"


def _with_hint(message: Outgoing) -> str:
    """The commands themselves stay as they are: in a call that awaits approval, /run may be a path."""
    if message.text != message.plain:
        return message.text
    command = next(filter(None, map(parse_command, _SLASHED_WORD.findall(message.text))), None)
    return f"{message.text}\n\n{HINT.format(command[1:])}" if command else message.text


def _blocks(text: str, message: Outgoing) -> list[Json] | None:
    if not message.buttons:
        return None
    buttons = [
        {"type": "button", "action_id": f"say-{number}", "text": _label(button.label), "value": button.text}
        for number, button in enumerate(message.buttons)
    ]
    starts = range(0, len(buttons), MAX_BUTTONS_IN_A_BLOCK)
    return [
        # Unless it is verbatim, a section turns bare names into mentions.
        {"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}},
        *({"type": "actions", "elements": buttons[at : at + MAX_BUTTONS_IN_A_BLOCK]} for at in starts),
    ]


def _label(label: str) -> Json:
    text = label if len(label) <= MAX_LABEL_CHARS else label[: MAX_LABEL_CHARS - 1] + "…"
    return {"type": "plain_text", "text": text.replace("<", "\u2039"), "emoji": False}
