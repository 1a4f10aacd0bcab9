"""A Bot API server for one bot, which refuses what Telegram refuses.

Any chat id exists: a positive one is a private chat, a negative one a supergroup.
"""

import json
import math
import re
import secrets
import time
from collections import defaultdict
from dataclasses import replace
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.standins import telegram_rules as rules
from tests.standins.platform_server import JITTER_SECS, Call, PlatformServer, Shown
from tests.standins.telegram_html import on_the_wire
from tests.standins.telegram_rules import error, require, too_many_requests
from tests.standins.telegram_updates import Chat, fresh_id, user

MAX_DOWNLOAD_BYTES = 20 * 1024 * 1024
ROUTE = re.compile(r"(/file)?/bot([^/]+)/(.+)")
NOT_MODIFIED = (
    "message is not modified: specified new message content and reply markup are exactly the same "
    "as a current content and reply markup of the message"
)
WEBHOOK_ACTIVE = (
    "can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first"
)
OTHER_POLL = "terminated by other getUpdates request; make sure that only one bot instance is running"


class TelegramServer(PlatformServer):
    methods = (*rules.PARAMETERS, "download")

    def __init__(self, *, chat_per_sec=1, group_per_min=20, overall_per_sec=30):
        """A limit of None is no limit."""
        super().__init__()
        self.chat_per_sec = chat_per_sec
        self.group_per_min = group_per_min
        self.overall_per_sec = overall_per_sec
        self.bot_id = fresh_id()
        self.token = f"{self.bot_id}:AA{secrets.token_urlsafe(25)[:33]}"
        self.username = "laneway_test_bot"
        self.me = {"id": self.bot_id, "is_bot": True, "first_name": "Laneway", "username": self.username}
        self.queries = {}  # the chat of each callback query
        self._chats, self._paths, self._files = {}, {}, {}
        self._group_sends = defaultdict(list)
        self._polls = {}  # each open poll's id(), and why it must end
        self.reset()

    def reset(self):
        with self.lock:
            super().reset()
            self.webhook, self.commands, self.allowed_updates, self.pending = None, [], [], []
            self.conflicts = self._confirmed = 0
            self.last_error = {}

    @property
    def open_polls(self):
        return len(self._polls)

    def private(self, person=None):
        person = person or user()
        info = {name: person[name] for name in ("id", "first_name", "username") if name in person}
        return self._chats.setdefault(person["id"], Chat(self, info | {"type": "private"}, person))

    def group(self, chat_id=None, *, forum=False, **fields):
        info = {"id": chat_id or -(10**12) - fresh_id(), "type": "supergroup", "title": "The team"}
        info |= ({"is_forum": True} if forum else {}) | fields
        return self._chats.setdefault(info["id"], Chat(self, info, user()))

    def add_file(self, data, path=None):
        file_id = f"BQACAgIAAxkBAA{secrets.token_urlsafe(30)}"
        self._files[file_id] = (path or f"documents/file_{fresh_id()}", data)
        self._paths[self._files[file_id][0]] = file_id
        return file_id

    def push(self, update):
        with self.lock:
            assert update["update_id"] >= self._confirmed, "the bot has confirmed a later update already"
            self.pending = sorted([*self.pending, update], key=lambda each: each["update_id"])
            self.lock.notify_all()
        return update

    def delete(self, chat, message_id):
        """A person deletes a message, theirs or the bot's. The bot is not told."""
        with self.lock:
            self._chat(self._key(chat)).messages[message_id] = None
            self._shown[self._key(chat)].pop(message_id, None)

    def _key(self, chat):
        return chat.id if isinstance(chat, Chat) else rules.decoded("chat_id", chat)

    def _chat(self, key):
        return self._chats.get(key) or (self.private(user(id=key)) if key > 0 else self.group(key))

    def _read(self, exchange):
        url = urlsplit(exchange.path)
        route = ROUTE.fullmatch(unquote(url.path))
        if not route or route[1]:
            path = route[3] if route else url.path
            return Call("download", self._paths.get(path), {"file_path": path})
        params = dict(parse_qsl(url.query))
        if exchange.headers.get_content_type() == "application/json":
            params |= json.loads(exchange.body or "{}")
        elif exchange.headers.get_content_type() == "application/x-www-form-urlencoded":
            params |= parse_qsl(exchange.body.decode(), keep_blank_values=True)
        params = {name: rules.decoded(name, value) for name, value in params.items()}
        chat = params.get("chat_id") or params.get("file_id")
        return Call(route[3], chat or self.queries.get(params.get("callback_query_id")), params)

    def _admit(self, exchange, call):
        route = ROUTE.fullmatch(unquote(exchange.path))
        if route and route[2] != self.token:
            raise error(401, "Unauthorized")
        if not route or call.method not in self.methods:
            raise error(404, "Not Found", bug=True)
        if call.method != "download":
            rules.check_parameters(call.method, call.params)
            require(call.params.get("chat_id") != 0, "chat not found")

    def _perform(self, call):
        if call.method == "download":
            if call.chat is None or len(data := self._files[call.chat][1]) > MAX_DOWNLOAD_BYTES:
                raise error(404, "Not Found", bug=True)
            return data
        perform = getattr(self, "_" + re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", call.method))
        return {"ok": True, "result": perform(call)}

    def _throttled(self, secs):
        return too_many_requests(math.ceil(secs), bug=True)

    def _keep_pace(self, call):
        recent = [each for each in self._group_sends[call.chat] if each > call.time - 60 + JITTER_SECS]
        if self.group_per_min and len(recent) >= self.group_per_min:
            raise self._throttled(recent[0] + 60 - call.time)
        wait = self._spend(call, call.chat, self.chat_per_sec, 4)
        if wait := wait or self._spend(call, "overall", self.overall_per_sec, self.overall_per_sec):
            raise self._throttled(wait)
        if call.chat < 0:
            self._group_sends[call.chat] = [*recent, call.time]

    def _get_me(self, call):
        return self.me | {"can_join_groups": True, "can_read_all_group_messages": False}

    def _set_webhook(self, call):
        if not call.params["url"]:
            return self._delete_webhook(call)
        rules.check_webhook(call.params)
        self._delete_webhook(call)
        self.webhook = call.params
        self.allowed_updates = call.params.get("allowed_updates", self.allowed_updates)
        self._end_polls("terminated by setWebhook request")
        return True

    def _delete_webhook(self, call):
        self.webhook = None
        if call.params.get("drop_pending_updates"):
            self.pending = []
        return True

    def _get_webhook_info(self, call):
        info = {"url": "", "has_custom_certificate": False, "pending_update_count": len(self.pending)}
        if self.webhook:
            info |= {"url": self.webhook["url"], "max_connections": self.webhook.get("max_connections", 40)}
            info |= self.last_error
        return info | ({"allowed_updates": self.allowed_updates} if self.allowed_updates else {})

    def _get_updates(self, call):
        if self.webhook:
            raise self._conflict(WEBHOOK_ACTIVE)
        self._end_polls(OTHER_POLL)
        self.allowed_updates = call.params.get("allowed_updates", self.allowed_updates)
        offset = call.params.get("offset", 0)
        self._confirmed = max(self._confirmed, offset)
        unconfirmed = [each for each in self.pending if each["update_id"] >= offset]
        self.pending = unconfirmed[offset:] if offset < 0 else unconfirmed
        deadline = time.monotonic() + min(call.params.get("timeout", 0), 50)
        self._polls[id(call)] = None
        while not (self._polls[id(call)] or self._wanted() or call.hung_up()) and time.monotonic() < deadline:
            self.lock.wait(0.05)
        if (reason := self._polls.pop(id(call))) and not call.hung_up():
            raise self._conflict(reason)
        return self._wanted()[: min(max(call.params.get("limit", 100), 1), 100)]

    def _wanted(self):
        if self.allowed_updates:
            self.pending = [each for each in self.pending if each.keys() & set(self.allowed_updates)]
        return self.pending

    def _end_polls(self, reason):
        self._polls = dict.fromkeys(self._polls, reason)
        self.lock.notify_all()

    def _conflict(self, reason):
        self.conflicts += 1
        return error(409, f"Conflict: {reason}")

    def _set_my_commands(self, call):
        rules.check_commands(call.params["commands"])
        self.commands = call.params["commands"]
        return True

    def _send_message(self, call):
        chat, thread = self._chat(call.chat), call.params.get("message_thread_id") or None
        look = rules.content(call.params) | {"buttons": rules.buttons(call.params)}
        require(thread is None or thread in chat.topics - {1}, "message thread not found")
        reply = call.params.get("reply_parameters", {})
        target = rules.decoded("message_id", reply.get("message_id"))
        if reply and not chat.messages.get(target):
            lenient = reply.get("allow_sending_without_reply")
            require(lenient, "message to be replied not found", bug=target not in chat.messages)
            target = None
        self._keep_pace(call)
        quoted = {"message": chat.messages[target]} if target else None
        number = chat.message(sender=self.me, topic=thread, reply_to=quoted)["message"]["message_id"]
        return self._show(call, Shown(number, thread=thread, reply_to=target, **look))

    def _edit_message_text(self, call):
        return self._edit(call, rules.content(call.params, too_long="MESSAGE_TOO_LONG"))

    def _edit_message_reply_markup(self, call):
        return self._edit(call, {})

    def _edit(self, call, look):
        messages, number = self._chat(call.chat).messages, call.params["message_id"]
        require(messages.get(number), "message to edit not found", bug=number not in messages)
        require(old := self._shown[call.chat].get(number), "message can't be edited")
        new = replace(old, buttons=rules.buttons(call.params), edits=old.edits + 1, **look)
        changed = (new.text, new.entities, new.buttons) != (old.text, old.entities, old.buttons)
        require(changed, NOT_MODIFIED, bug=False)
        self._keep_pace(call)
        return self._show(call, new, edit_date=int(time.time()))

    def _show(self, call, shown, **fields):
        self._shown[call.chat][shown.id] = shown
        messages = self._chat(call.chat).messages
        fields |= {"text": shown.text, "entities": on_the_wire(shown.entities)}
        fields |= {"reply_markup": shown.buttons and call.params["reply_markup"]}
        messages[shown.id] = {name: value for name, value in (messages[shown.id] | fields).items() if value}
        return messages[shown.id]

    def _send_chat_action(self, call):
        require(call.params["action"] in rules.ACTIONS, "wrong parameter action in request")
        thread = call.params.get("message_thread_id") or 1
        require(thread == 1 or thread in self._chat(call.chat).topics, "message thread not found")
        return True

    def _answer_callback_query(self, call):
        require(len(call.params.get("text", "")) <= 200, "MESSAGE_TOO_LONG")
        stale = "query is too old and response timeout expired or query ID is invalid"
        require(call.chat, stale)
        answered = [each for each in self.calls(call.method, call.chat) if each.status == 200]
        query = call.params["callback_query_id"]
        require(all(each.params["callback_query_id"] != query for each in answered), stale, bug=False)
        return True

    def _get_file(self, call):
        require(call.chat in self._files, "invalid file_id", bug=False)
        path, data = self._files[call.chat]
        require(len(data) <= MAX_DOWNLOAD_BYTES, "file is too big", bug=False)
        return {
            "file_id": call.chat,
            "file_unique_id": call.chat[-16:],
            "file_size": len(data),
            "file_path": path,
        }
