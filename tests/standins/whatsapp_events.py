"""People on WhatsApp, who build the events that a webhook would get from them.

An event is a change's `value` with one message or status in it. `WhatsAppServer.envelope` wraps events.
"""

import base64
import hashlib
import secrets
import time

from tests.standins.whatsapp_rules import TITLES


def message_id():
    return "wamid." + base64.b64encode(secrets.token_bytes(40)).decode()


def id_of(event):
    return (event.get("messages") or event["statuses"])[0]["id"]


def _present(fields):
    return {name: value for name, value in fields.items() if value is not None}


class Person:
    """`by` is what events tell of who this is: "phone", "user_id" or "both".

    Every builder of a message takes the options of `message`.
    """

    def __init__(self, server, phone, user_id, name, by):
        self.phone, self.user_id, self.name, self.by = phone, user_id, name, by
        self._server = server

    def message(self, kind, content, *, by=None, age=0, reply_to=None, **fields):
        """`age` is in seconds, and `reply_to` a `Shown`. Other fields override, and None removes one."""
        phone, user_id = self._known(by)
        message = {"from": phone, "from_user_id": user_id, "id": message_id()}
        message |= {"timestamp": str(int(time.time() - age)), "type": kind, kind: content}
        if reply_to:
            message["context"] = {"from": self._server.display_phone_number, "id": reply_to.id}
        message = _present(message | fields)
        self._server.heard(self, message)
        return {"contacts": [self._contact(by)], "messages": [message]}

    def text(self, body, **options):
        return self.message("text", {"body": body}, **options)

    def image(self, data=b"image", caption=None, *, mime_type="image/jpeg", **options):
        return self.message("image", self._media(data, mime_type, caption=caption), **options)

    def voice(self, data=b"OggS", **options):
        return self.message("audio", self._media(data, "audio/ogg; codecs=opus", voice=True), **options)

    def document(self, data=b"notes", caption=None, *, name="notes.txt", mime_type="text/plain", **options):
        return self.message(
            "document", self._media(data, mime_type, caption=caption, filename=name), **options
        )

    def sticker(self, **options):
        return self.message("sticker", self._media(b"RIFF", "image/webp", animated=False), **options)

    def location(self, latitude=52.52, longitude=13.405, *, name=None, address=None, **options):
        place = {"latitude": latitude, "longitude": longitude, "name": name, "address": address}
        return self.message("location", _present(place), **options)

    def reaction(self, shown, emoji="👍", **options):
        """An emoji of None takes the reaction back."""
        return self.message("reaction", _present({"message_id": shown.id, "emoji": emoji}), **options)

    def press(self, shown, button=0, **options):
        """A tap on a reply button, given by its title or its place."""
        title = shown.buttons[button][0] if isinstance(button, int) else button
        reply = {"type": "button_reply", "button_reply": {"id": dict(shown.buttons)[title], "title": title}}
        return self.message("interactive", reply, reply_to=shown, **options)

    def template_button(self, text, payload=None, **options):
        return self.message("button", {"text": text, "payload": payload or text}, **options)

    def system(self, kind="user_changed_user_id", **options):
        """Tells of a new id or, with "user_changed_number", a new number. Old and new reach the same chat."""
        new = self._server.person()
        changes = {"user_id": new.user_id} | ({"wa_id": new.phone} if kind == "user_changed_number" else {})
        for key in changes.values():
            self._server.link(key, self)
        body = f"User {self.name} changed to {changes.get('wa_id', new.user_id)}"
        event = self.message("system", {"body": body, "type": kind} | changes, **options)
        self.phone, self.user_id = changes.get("wa_id", self.phone), new.user_id
        return {"messages": event["messages"]}

    def status(self, sent, status="delivered", code=131047, *, by=None, **fields):
        """What became of `sent`, a `Shown` or an id. `code` counts only for "failed"."""
        phone, user_id = self._known(by)
        report = {"id": getattr(sent, "id", sent), "status": status, "timestamp": str(int(time.time()))}
        report |= {"recipient_id": phone, "recipient_user_id": user_id}
        report["biz_opaque_callback_data"] = self._server.trackers.get(report["id"])
        if status != "failed":
            report["pricing"] = {"billable": True, "pricing_model": "PMP", "category": "service"}
            return {"contacts": [self._contact(by)], "statuses": [_present(report | fields)]}
        title = TITLES.get(code, "Unknown error")
        report["errors"] = [
            {"code": code, "title": title, "message": title, "error_data": {"details": title}}
        ]
        return {"statuses": [_present(report | fields)]}

    def _known(self, by):
        both = (self.phone, self.user_id)
        return {"phone": (self.phone, None), "user_id": (None, self.user_id), "both": both}[by or self.by]

    def _contact(self, by):
        phone, user_id = self._known(by)
        profile = {"name": self.name} | ({} if phone else {"username": self.name.lower()})
        return _present({"profile": profile, "wa_id": phone, "user_id": user_id})

    def _media(self, data, mime_type, **fields):
        digest = base64.b64encode(hashlib.sha256(data).digest()).decode()
        media_id = self._server.add_media(data, mime_type)
        return _present({"id": media_id, "mime_type": mime_type, "sha256": digest} | fields)
