"""Slack's Web API and file host for one app in one workspace, which refuse what Slack refuses."""

import itertools
import json
import math
import secrets
import time
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode, urlsplit

from slack_sdk.signature import SignatureVerifier

from tests.standins import slack_rules as rules
from tests.standins.platform_server import JITTER_SECS, Call, PlatformServer, Refusal, Shown
from tests.standins.slack_events import Conversation, fresh_ts
from tests.standins.slack_rules import error, require
from tests.standins.slack_socket import Sockets

NEEDS = {
    "auth.test": None,
    "apps.connections.open": None,
    "chat.postMessage": "chat:write",
    "chat.update": "chat:write",
    "reactions.add": "reactions:write",
    "files.info": "files:read",
    "download": None,
}
EVENT_SCOPES = {
    "app_mention": "app_mentions:read",
    "message.channels": "channels:history",
    "message.groups": "groups:history",
    "message.im": "im:history",
    "message.mpim": "mpim:history",
}
SCOPES = {"commands", *filter(None, NEEDS.values()), *EVENT_SCOPES.values()}
SIGN_IN_PAGE = b"<!DOCTYPE html><title>Slack</title>Sign in"

_numbers = itertools.count(1)


class SlackServer(PlatformServer):
    """The calls and messages of a direct conversation go by its person's id."""

    methods = tuple(NEEDS)

    def __init__(self):
        super().__init__()
        self.url = f"{self.origin}/api/"
        self.bot_token = f"xoxb-1-2-{secrets.token_hex(12)}"
        self.app_token = f"xapp-1-A0LANEWAY-3-{secrets.token_hex(32)}"
        self.signing_secret = secrets.token_hex(16)
        self.team, self.bot = "T0HOME", "U0LANEWAY"
        self.scopes = set(SCOPES)
        self.sockets = Sockets(self.refusals)
        self._conversations, self._files, self._limits, self._redirects = {}, {}, {}, {}

    def __exit__(self, *exception):
        self.sockets.close()
        super().__exit__(*exception)

    def direct(self, user, name="Ada"):
        channel = f"D{user[1:]}"
        return self._conversations.setdefault(channel, Conversation(self, channel, user, name))

    def channel(self, user, channel=None, **options):
        channel = channel or f"C{next(_numbers):08}"
        return self._conversations.setdefault(channel, Conversation(self, channel, user, **options))

    def add_file(self, data, name, mime_type, **fields):
        file_id = f"F{next(_numbers):08}"
        file = {"id": file_id, "name": name, "mimetype": mime_type, "size": len(data), "mode": "hosted"}
        file |= {"user_team": self.team, "url_private_download": f"{self.origin}/files-pri/{file_id}/{name}"}
        self._files[file_id] = (file | fields, data)
        return file | fields

    def redirect(self, file, address):
        self._redirects[file["id"]] = address
        return file

    def delete(self, chat, shown):
        with self.lock:
            del self._shown[self._key(chat)][shown.id]

    def push(self, payload):
        return self.sockets.push(payload)

    def sign(self, raw, skew_secs=0):
        sent_at = str(int(time.time() + skew_secs))
        signature = SignatureVerifier(self.signing_secret).generate_signature(timestamp=sent_at, body=raw)
        return {"X-Slack-Request-Timestamp": sent_at, "X-Slack-Signature": signature}

    def webhook(self, payload):
        """The `content` and `headers` of a signed post."""
        text, kind = json.dumps(payload).replace("/", r"\/"), "application/x-www-form-urlencoded"
        if "command" in payload:
            text = urlencode(payload)
        elif payload.get("type") == "block_actions":
            text = urlencode({"payload": text})
        else:
            kind = "application/json"
        return {"content": text.encode(), "headers": self.sign(text) | {"Content-Type": kind}}

    def answer(self, exchange):
        answer = super().answer(exchange)
        exchange.reply_headers["X-OAuth-Scopes"] = ",".join(sorted(self.scopes))
        if answer and answer[0] == 429:
            _, secs = self._limits.get(exchange.path.rpartition("/")[2], (None, 1))
            exchange.reply_headers["Retry-After"] = math.ceil(secs)
        if answer and answer[1] is SIGN_IN_PAGE:
            exchange.reply_headers["Content-Type"] = "text/html; charset=utf-8"
        elif exchange.path.startswith("/files-pri/") and (
            to := self._redirects.get(exchange.path.split("/")[2])
        ):
            exchange.reply_headers["Location"] = to
            return 302, b""
        return answer

    def _key(self, chat):
        chat = chat.id if isinstance(chat, Conversation) else chat
        return f"U{chat[1:]}" if chat and chat.startswith("D") else chat

    def _read(self, exchange):
        url = urlsplit(exchange.path)
        if url.path.startswith("/files-pri/"):
            return Call("download", url.path.split("/")[2], {})
        method, params = url.path.removeprefix("/api/"), dict(parse_qsl(url.query))
        if exchange.headers.get_content_type() == "application/json" and method != "files.info":
            params |= json.loads(exchange.body)
        return Call(method, self._key(params.get("channel")), params)

    def _admit(self, exchange, call):
        require(call.method in self.methods, "unknown_method")
        given = (exchange.headers["Authorization"] or "").removeprefix("Bearer ")
        if call.method == "download":
            if given != self.bot_token or "files:read" not in self.scopes:
                raise Refusal(200, SIGN_IN_PAGE, "no token", bug=not given)
            return
        require(given, "not_authed")
        if given not in (self.bot_token, self.app_token):
            raise error("invalid_auth")
        require(
            (given == self.app_token) == (call.method == "apps.connections.open"), "not_allowed_token_type"
        )
        if (scope := NEEDS[call.method]) and scope not in self.scopes:
            raise error("missing_scope", needed=scope)

    def _next_fault(self, call):
        """A rate limit holds for its method in every conversation, and for no other method."""
        with self.lock:
            cause, secs = self._limits.get(call.method, (call, 0))
            if (waited := call.time - cause.time) < secs:
                raise rules.rate_limited(secs, bug=call.chat == cause.chat or waited > JITTER_SECS)
            fault = super()._next_fault(call)
            if limit := self._bans.pop(call.chat or call.method, None):
                self._limits[call.method] = limit
            return fault

    def _perform(self, call):
        match call.method:
            case "auth.test":
                return {"ok": True, "team_id": self.team, "user_id": self.bot, "bot_id": "B0LANEWAY"}
            case "apps.connections.open":
                return {"ok": True, "url": self.sockets.new_url()}
            case "download":
                return self._files[call.chat][1]
            case "files.info":
                require(call.params.get("file") in self._files, "file_not_found")
                return {"ok": True, "file": self._files[call.params["file"]][0]}
            case "reactions.add":
                require(call.params["timestamp"] in self._named(call).threads, "message_not_found")
                return {"ok": True}
        return self._post(call) if call.method == "chat.postMessage" else self._update(call)

    def _named(self, call):
        """Only a post takes a person's id in place of the conversation's."""
        channel = call.params.get("channel", "")
        if channel.startswith("U"):
            require(call.method == "chat.postMessage", "channel_not_found")
            return self.direct(channel)
        if channel not in self._conversations:
            raise error("channel_not_found")
        return self._conversations[channel]

    def _post(self, call):
        params, conversation = call.params, self._named(call)
        content, thread = rules.content(params), params.get("thread_ts")
        require(thread is None or thread in conversation.threads, "thread_not_found")
        if self._spend(call, call.chat, 1, 4):
            raise rules.rate_limited(1, bug=True)
        preview = params.get("unfurl_links", False) or params.get("unfurl_media", True)
        shown = Shown(fresh_ts(), thread=thread, preview=preview, **content)
        self._shown[call.chat][shown.id] = shown
        conversation.threads.add(shown.id)
        return {"ok": True, "channel": conversation.id, "ts": shown.id}

    def _update(self, call):
        conversation, content = self._named(call), rules.content(call.params, edit=True)
        if self._spend(call, "edits", 50 / 60, 6):
            raise rules.rate_limited(1, bug=True)
        if not (shown := self._shown[call.chat].get(call.params["ts"])):
            raise error("message_not_found")
        self._shown[call.chat][shown.id] = replace(shown, edits=shown.edits + 1, **content)
        return {"ok": True, "channel": conversation.id, "ts": shown.id}
