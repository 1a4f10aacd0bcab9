"""Posts or edits one message."""

from agent_core.text import Json
from gateway.channels.protocol import Outgoing
from gateway.channels.slack.api import Declined, WebApi

MAX_SECTION_CHARS = 3000
MAX_LABEL_CHARS = 75
MAX_BUTTONS_IN_A_BLOCK = 25


async def send(api: WebApi, message: Outgoing) -> str:
    """The id includes the conversation's, which an edit needs and a post to a person does not."""
    content: Json = {"text": message.text, "blocks": _blocks(message), "link_names": False}
    if message.replaces:
        channel, _, ts = message.replaces.partition(" ")
        try:
            await api.call("chat.update", channel=channel, ts=ts, parse="none", **content)
        except Declined:
            pass  # It was deleted, or the workspace forbids edits.
        else:
            return message.replaces

    # No unfurls, since Slack would fetch whatever address the model was talked into writing.
    to = message.to
    content |= {"channel": to.route or to.chat, "thread_ts": to.thread}
    content |= {"unfurl_links": False, "unfurl_media": False}
    try:
        posted = await api.call("chat.postMessage", **content)
    except Declined as declined:
        if not declined.error.startswith("invalid_blocks"):
            raise
        posted = await api.call("chat.postMessage", **content | {"text": message.plain, "blocks": None})
    return f"{posted.get('channel', content['channel'])} {posted['ts']}"


def _blocks(message: Outgoing) -> list[Json] | None:
    if not message.buttons:
        return None
    buttons = [
        {"type": "button", "action_id": f"say-{number}", "text": _label(button.label), "value": button.text}
        for number, button in enumerate(message.buttons)
    ]
    starts = range(0, len(buttons), MAX_BUTTONS_IN_A_BLOCK)
    return [
        # Unless it is verbatim, a section turns bare names into mentions.
        {"type": "section", "text": {"type": "mrkdwn", "text": message.text, "verbatim": True}},
        *({"type": "actions", "elements": buttons[at : at + MAX_BUTTONS_IN_A_BLOCK]} for at in starts),
    ]


def _label(label: str) -> Json:
    text = label if len(label) <= MAX_LABEL_CHARS else label[: MAX_LABEL_CHARS - 1] + "…"
    return {"type": "plain_text", "text": text.replace("<", "\u2039"), "emoji": False}
