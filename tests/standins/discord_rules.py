"""What Discord refuses, and its words for it."""

import re

from tests.standins.platform_server import Refusal


def error(status, code, message, *, bug=False):
    return Refusal(status, {"message": message, "code": code}, message, bug=bug)


def invalid(why):
    return Refusal(400, {"message": "Invalid Form Body", "code": 50035}, why, bug=True)


def rate_limited(secs, *, everywhere=False, bug=False):
    body = {"message": "You are being rate limited.", "retry_after": secs, "global": everywhere}
    return Refusal(429, body, "a call on a limit that was known to be used up", bug=bug)


BANNED = Refusal(429, b"error code: 1015", "the address is banned")
BANNED_IN_JSON = error(429, 0, "You are being blocked from accessing our API temporarily.")
UNAUTHORIZED = error(401, 0, "401: Unauthorized")
NO_DIRECT_MESSAGES = error(403, 50007, "Cannot send messages to this user")
CANNOT_OPEN = error(400, 50007, "Cannot send messages to this user")
OPENING_TOO_FAST = error(400, 40003, "You are opening direct messages too fast")
NO_PERMISSION = error(403, 50013, "Missing Permissions")
NO_HISTORY = error(400, 160002, "Cannot reply without permission to read message history")
BLOCKED = error(400, 200000, "Message was blocked by automatic moderation")
UNKNOWN_CHANNEL = error(404, 10003, "Unknown Channel")
UNKNOWN_MESSAGE = error(404, 10008, "Unknown Message")
UNKNOWN_WEBHOOK = error(404, 10015, "Unknown Webhook")
UNKNOWN_INTERACTION = error(404, 10062, "Unknown interaction")
EXPIRED_TOKEN = error(401, 50027, "Invalid Webhook Token")
ACKNOWLEDGED = error(400, 40060, "Interaction has already been acknowledged.")
INVALID_RECIPIENT = error(400, 50033, "Invalid Recipient(s)")


def check_message(body):
    """Its buttons, each as a label and an id."""
    if not body.get("content", "").strip():
        raise error(400, 50006, "Cannot send an empty message", bug=True)
    if len(body["content"]) > 2000:
        raise invalid("content is over 2,000 characters")
    if len(str(body.get("nonce", ""))) > 25:
        raise invalid("nonce is over 25 characters")
    rows = body.get("components", [])
    if len(rows) > 5 or any(row["type"] != 1 or not 1 <= len(row["components"]) <= 5 for row in rows):
        raise invalid("a message has up to five rows of up to five buttons")
    buttons = [(each["label"], each["custom_id"]) for row in rows for each in row["components"]]
    if any(not (1 <= len(label) <= 80 and 1 <= len(data) <= 100) for label, data in buttons):
        raise invalid("a button's label or custom_id is too long")
    if len({data for _, data in buttons}) < len(buttons):
        raise invalid("two buttons have one custom_id")
    return buttons


def check_commands(commands):
    if len(commands) > 100 or len({each["name"] for each in commands}) < len(commands):
        raise invalid("too many commands, or two of one name")
    for command in commands:
        options = command.get("options", [])
        for each in (command, *options):
            if not (re.fullmatch(r"[-_a-z0-9]{1,32}", each["name"]) and 1 <= len(each["description"]) <= 100):
                raise invalid(f"the name or description of {each['name']}")
        required = [each.get("required", False) for each in options]
        if required != sorted(required, reverse=True):
            raise invalid("required options come first")
