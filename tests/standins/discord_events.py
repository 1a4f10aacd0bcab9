"""Builds what Discord sends when people act. An event is a name and its data, as the Gateway gives them."""

import itertools
import secrets
from datetime import UTC, datetime

DM, TEXT_CHANNEL, THREAD, PRIVATE_THREAD = 1, 0, 11, 12
_ids = itertools.count(1_400_000_000_000_000_000)


def new_id():
    return str(next(_ids))


def now():
    return datetime.now(UTC).isoformat()


class Typist:
    """One person in one channel, who writes messages."""

    def __init__(self, server, user, channel):
        self.server, self.user, self.channel = server, user, channel
        self.id = channel["id"]
        self._place = {"channel_id": self.id}
        if "guild_id" in channel:
            self._place["guild_id"] = channel["guild_id"]

    def text(self, text, *, reply_to=None, ping=True, **fields):
        """`reply_to` is a message that the bot has shown."""
        bot, role = self.server.bot, self.server.role
        message = {"id": new_id(), "type": 0, "author": self.user, "content": text, "attachments": []}
        message |= {"timestamp": now(), "edited_timestamp": None, **self._place}
        message["mentions"] = [bot] if f"<@{bot['id']}>" in text or (reply_to and ping) else []
        message["mention_roles"] = [role["id"]] if f"<@&{role['id']}>" in text else []
        if reply_to:
            original = {"id": reply_to.id, "author": bot, "content": reply_to.source, "attachments": []}
            reference = {"type": 0, "message_id": reply_to.id}
            message |= {"type": 19, "referenced_message": original, "message_reference": reference}
        return "MESSAGE_CREATE", message | fields

    def edit(self, event, text):
        return "MESSAGE_UPDATE", event[1] | {"content": text, "edited_timestamp": now()}

    def photo(self, data, caption=""):
        return self.document(data, caption, name="photo.png", mime_type="image/png")

    def voice(self, data):
        return self.document(data, name="voice-message.ogg", mime_type="audio/ogg")

    def document(self, data, caption="", name="a.txt", mime_type="text/plain; charset=utf-8"):
        return self.text(caption, attachments=[self.server.upload(data, name, mime_type)])

    def command(self, name, file=None, **options):
        data = {"type": 1, "name": name}
        data["options"] = [{"type": 3, "name": key, "value": value} for key, value in options.items()]
        if file:
            data["options"].append({"type": 11, "name": "file", "value": file["id"]})
            data["resolved"] = {"attachments": {file["id"]: file}}
        return self._interaction(2, data)

    def press(self, shown, button):
        """By its label or its place."""
        custom_id = shown.buttons[button][1] if isinstance(button, int) else dict(shown.buttons)[button]
        return self._interaction(3, {"component_type": 2, "custom_id": custom_id}, message={"id": shown.id})

    def _interaction(self, kind, data, **fields):
        in_server = "guild_id" in self._place
        interaction = {"id": new_id(), "application_id": self.server.application_id, "type": kind}
        interaction |= {"token": f"aW50ZXJhY3Rpb246{secrets.token_urlsafe(120)}", "data": data, "version": 1}
        interaction |= {"channel": self.channel, "context": 0 if in_server else 1, **self._place}
        interaction |= {"member": {"user": self.user}} if in_server else {"user": self.user}
        self.server.expect(interaction)
        return "INTERACTION_CREATE", interaction | fields


class Commander(Typist):
    """One who uses slash commands alone."""

    def text(self, text, **options):
        if not text.startswith("/"):
            return self.command("ask", message=text, **options)
        name, _, rest = text[1:].partition(" ")
        return self.command(name, **({"text": rest} if rest else {}))
