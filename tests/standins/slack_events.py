"""Slack conversations that build the payloads an app would get. Building one does not deliver it."""

import itertools
import secrets
import time

_numbers = itertools.count(1)


def fresh_ts():
    return f"{int(time.time())}.{next(_numbers):06}"


def _present(fields):
    return {name: value for name, value in fields.items() if value is not None}


class Conversation:
    """`user` writes in it unless a message names another. Other fields override, and None removes one."""

    def __init__(self, server, channel, user, name="Ada", shared=False):
        self.id, self.user, self.name, self.shared = channel, user, name, shared
        self.threads = set()
        self._server = server

    def callback(self, event):
        server, kind = self._server, "im" if self.id.startswith("D") else "channel"
        place = {"channel": self.id, "event_ts": fresh_ts()}
        bot = {"enterprise_id": None, "team_id": server.team, "user_id": server.bot, "is_bot": True}
        return {
            "type": "event_callback",
            "team_id": server.team,
            "api_app_id": "A0LANEWAY",
            "event_id": f"Ev{secrets.token_hex(5).upper()}",
            "event_time": int(time.time()),
            "authorizations": [bot],
            "is_ext_shared_channel": self.shared,
            "event": place | ({"channel_type": kind} if event["type"] == "message" else {}) | event,
        }

    def text(self, text, **fields):
        """`text` is in Slack's notation, with `&`, `<` and `>` escaped."""
        usual = {"type": "message", "user": self.user, "team": self._server.team, "ts": fresh_ts()}
        message = _present(usual | {"text": text, "user_profile": {"real_name": self.name}} | fields)
        self.threads.add(message["ts"])
        return self.callback(message)

    def mention(self, text, **fields):
        """Both of its events: `message`, and `app_mention`."""
        message = self.text(f"<@{self._server.bot}> {text}".strip(), **fields)
        return message, self.twin(message)

    def twin(self, message, **fields):
        changed = {"type": "app_mention", "channel_type": None, "subtype": None}
        return self.callback(_present(message["event"] | changed | fields))

    def changed(self, original, **fields):
        before = {name: value for name, value in original["event"].items() if "channel" not in name}
        change = {"message": before | fields, "previous_message": before, "hidden": True}
        return self.callback({"type": "message", "subtype": "message_changed", "ts": fresh_ts(), **change})

    def edit(self, original, text, **fields):
        edited = {"user": original["event"]["user"], "ts": f"{int(time.time())}.000000"}
        return self.changed(original, **{"text": text, "edited": edited} | fields)

    def share(self, text, *files, **fields):
        return self.text(text, subtype="file_share", files=list(files), upload=False, team=None, **fields)

    def photo(self, data, caption=""):
        return self.share(caption, self._server.add_file(data, "photo.png", "image/png"))

    def voice(self, data):
        clip = self._server.add_file(data, "audio_message.webm", "audio/webm", subtype="slack_audio")
        return self.share("", clip)

    def document(self, data, caption="", name="notes.txt"):
        return self.share(caption, self._server.add_file(data, name, "text/plain"))

    def press(self, shown, which, user=None, team=None):
        """`which` is a button's label or its place."""
        label, value = shown.buttons[which] if isinstance(which, int) else (which, dict(shown.buttons)[which])
        message = {"type": "message", "user": self._server.bot, "ts": shown.id, "thread_ts": shown.thread}
        action = {"type": "button", "text": {"type": "plain_text", "text": label}, "value": value}
        return {
            "type": "block_actions",
            "user": {"id": user or self.user, "name": self.name, "team_id": team or self._server.team},
            "team": {"id": self._server.team},
            "channel": {"id": self.id},
            "container": {"type": "message", "message_ts": shown.id, "channel_id": self.id},
            "message": _present(message),
            "trigger_id": secrets.token_hex(8),
            "actions": [action | {"action_ts": fresh_ts()}],
        }

    def slash(self, text, command="/laneway"):
        return {
            "command": command,
            "text": text,
            "team_id": self._server.team,
            "channel_id": self.id,
            "user_id": self.user,
            "user_name": self.name,
            "trigger_id": f"{next(_numbers)}.{secrets.token_hex(8)}",
        }
