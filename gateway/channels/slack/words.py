"""What a person wrote, out of Slack's notation for it."""

import re

from agent_core.turn.commands import parse_command

# Slack escapes these three and no others, so a typed "&copy;" must stay as it is.
_ENTITIES = (("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&"))
_REFERENCE = re.compile(r"<([^<>|]*+)(?:\|([^<>]*+))?>")
_OPENING_MENTION = re.compile(r"\s*<[@!]")


def mentions(written: str, user: str) -> bool:
    return f"<@{user}>" in written or f"<@{user}|" in written


def opens_with_a_mention(written: str) -> bool:
    return bool(_OPENING_MENTION.match(written))


def as_plain_text(written: str, bot: str = "") -> str:
    """Less a mention of the bot at its start, unless that is all there is."""
    written = written.strip()
    if (opening := _REFERENCE.match(written)) and opening[1] == f"@{bot}":
        written = written[opening.end() :].lstrip(" \u00a0,:\n") or written
    text = _REFERENCE.sub(lambda found: _spelled_out(found[1], found[2] or "", bot), written)
    for entity, sign in _ENTITIES:
        text = text.replace(entity, sign)
    return text


def with_command(text: str, sign: str = "!") -> str:
    """Slack's apps keep a message that starts with a slash to themselves, so `!new` stands for `/new`."""
    # One that is pasted can bring its formatting as code along.
    typed = text[1:-1] if text.startswith("`") and text.endswith("`") and text.count("`") == 2 else text
    command = "/" + typed.removeprefix(sign).removeprefix("/")
    return command if typed.startswith((sign, "/")) and parse_command(command) else text


def _spelled_out(target: str, label: str, bot: str) -> str:
    match target[:1]:
        case "@":
            return "@bot" if target[1:] == bot else target
        case "#":
            return f"#{label or target[1:]}"
        case "!":
            return label if "^" in target and label else f"@{target[1:]}"
    # Slack makes a link of a typed "example.com", with that as its label.
    if label and label in (target, target.partition(":")[2].removeprefix("//")):
        return label
    return f"{label} ({target})" if label else target
