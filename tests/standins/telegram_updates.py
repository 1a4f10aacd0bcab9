"""Telegram chats that build the updates a bot would get from them. Building an update does not deliver it."""

import itertools
import secrets
import time

from tests.standins.platform_server import Shown
from tests.standins.telegram_html import on_the_wire, read_text

_ids = itertools.count(5_000_000_001)  # beyond 32 bits, as real ones are
_update_ids = itertools.count(700_000_001)


def fresh_id():
    return next(_ids)


def user(first_name="Ada", **fields):
    number = fields.get("id") or fresh_id()
    usual = {"id": number, "is_bot": False, "first_name": first_name, "username": f"user{number}"}
    return _present(usual | {"language_code": "en"} | fields)


def update(kind, payload):
    return {"update_id": next(_update_ids), kind: payload}


def _present(fields):
    return {name: value for name, value in fields.items() if value is not None}


def _worded(text, field="text", entities="entities"):
    return {field: text, entities: on_the_wire(read_text(text or "")[1]) or None}


class Chat:
    """Every builder of a message takes the options of `message`."""

    def __init__(self, server, info, member):
        self.id, self.info, self.user = info["id"], info, member
        self.topics = set()
        self.messages = {}  # by id, from both sides; None once deleted
        self._server = server

    def message(self, *, sender=None, topic=None, reply_to=None, **fields):
        """`reply_to` is an earlier update or a `Shown`. Other fields override, and None removes one."""
        with self._server.lock:
            place = self._in_topic(topic) if topic else {}
            if reply_to is not None:
                quoted = dict(self._find(reply_to))
                quoted.pop("reply_to_message", None)
                place["reply_to_message"] = quoted
                if quoted.get("is_topic_message"):
                    place |= {"message_thread_id": quoted["message_thread_id"], "is_topic_message": True}
                elif not topic and self.info["type"] == "supergroup":
                    # A plain chain of replies carries a thread id too, which is no topic.
                    place["message_thread_id"] = quoted.get("message_thread_id", quoted["message_id"])
            number = len(self.messages) + 2  # 1 stands for the General topic
            while number in self.messages or number in self.topics:
                number += 1
            usual = {"message_id": number, "from": sender or self.user, "chat": self.info}
            message = _present(usual | {"date": int(time.time())} | place | fields)
            self.messages[message["message_id"]] = message
            return update("message", dict(message))

    def text(self, text, **options):
        return self.message(**_worded(text) | options)

    def forwarded(self, text, origin=None, **options):
        source = {"type": "user", "sender_user": origin or user("Grace"), "date": int(time.time()) - 3600}
        return self.text(text, **{"forward_origin": source} | options)

    def from_bot(self, text, **options):
        return self.text(text, sender=user("Other", is_bot=True, username="other_bot"), **options)

    def photo(self, data=b"photo", caption=None, **options):
        """Only the last and largest size holds `data`."""
        sizes = [(b"small", 90, 68), (b"medium", 320, 240), (data, 1280, 960)]
        photo = [self._file(each, "photos", ".jpg", width=width, height=high) for each, width, high in sizes]
        return self._media(caption, {"photo": photo} | options)

    def voice(self, data=b"OggS", caption=None, *, duration=3, **options):
        voice = self._file(data, "voice", ".oga", duration=duration, mime_type="audio/ogg")
        return self._media(caption, {"voice": voice} | options)

    def document(self, data=b"notes", caption=None, *, name="notes.txt", mime_type="text/plain", **options):
        document = self._file(data, "documents", "", file_name=name, mime_type=mime_type)
        return self._media(caption, {"document": document} | options)

    def sticker(self, emoji="👍", **options):
        look = {"type": "regular", "width": 512, "height": 512, "is_animated": False, "is_video": False}
        sticker = self._file(b"RIFF", "stickers", ".webp", emoji=emoji, **look)
        return self.message(**{"sticker": sticker} | options)

    def location(self, latitude=52.52, longitude=13.405, **options):
        return self.message(**{"location": {"latitude": latitude, "longitude": longitude}} | options)

    def edit(self, earlier, text, **fields):
        message = self._find(earlier)
        words = _worded(text) if "text" in message else _worded(text, "caption", "caption_entities")
        return update("edited_message", _present(message | words | {"edit_date": int(time.time())} | fields))

    def press(self, shown, button=0, *, sender=None, **fields):
        """A tap on a button, given by its label or its place."""
        data = shown.buttons[button][1] if isinstance(button, int) else dict(shown.buttons)[button]
        query = {"id": str(fresh_id()), "from": sender or self.user, "chat_instance": str(self.id * 31)}
        query = _present(query | {"message": self._find(shown), "data": data} | fields)
        self._server.queries[query["id"]] = self.id
        return update("callback_query", query)

    def my_chat_member(self, status="kicked", *, sender=None, **fields):
        """The bot became `member`, `left` or `kicked`. In a private chat, `kicked` means blocked."""

        def member(status):
            return {"status": status, "user": self._server.me} | (
                {"until_date": 0} if status == "kicked" else {}
            )

        before = "member" if status != "member" else "kicked" if self.id > 0 else "left"
        change = {"chat": self.info, "from": sender or self.user, "date": int(time.time())}
        change |= {"old_chat_member": member(before), "new_chat_member": member(status)}
        return update("my_chat_member", change | fields)

    def _find(self, earlier):
        number = earlier.id if isinstance(earlier, Shown) else earlier["message"]["message_id"]
        return self.messages[number]

    def _in_topic(self, topic):
        """A message in a topic replies to the topic's opening, unless it replies to something else."""
        self.topics.add(topic)
        place = {"message_thread_id": topic, "is_topic_message": True}
        opening = {"message_id": topic, "from": self.user, "chat": self.info, "date": int(time.time()) - 3600}
        opening |= place | {"forum_topic_created": {"name": f"Topic {topic}", "icon_color": 7322096}}
        return place | {"reply_to_message": opening}

    def _media(self, caption, options):
        return self.message(**_worded(caption, "caption", "caption_entities") | options)

    def _file(self, data, folder, suffix, **fields):
        file_id = self._server.add_file(data, f"{folder}/file_{secrets.token_hex(6)}{suffix}")
        return _present(
            {"file_id": file_id, "file_unique_id": file_id[-16:], "file_size": len(data)} | fields
        )
