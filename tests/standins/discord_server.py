"""Discord's HTTP API and file host for one bot, with its Gateway beside it."""

import json
import math
import re
import secrets
import time
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, urlsplit

from nacl.signing import SigningKey

from tests.standins import discord_markdown
from tests.standins import discord_rules as rules
from tests.standins.discord_events import DM, TEXT_CHANNEL, THREAD, new_id, now
from tests.standins.discord_gateway import GatewayServer
from tests.standins.platform_server import JITTER_SECS, Call, PlatformServer, Refusal, Shown

API = "/api/v10"
HOOK = r"/webhooks/(?P<app>\d+)/(?P<token>[\w-]+)"
# A test's name for the call, the request, and what performs it, which also names its bucket.
ENDPOINTS = [
    ("send", r"POST /channels/(?P<channel>\d+)/messages", "create"),
    ("send", rf"PATCH {HOOK}/messages/@original", "finish"),
    ("send", rf"POST {HOOK}", "follow_up"),
    ("edit", r"PATCH /channels/(?P<channel>\d+)/messages/(?P<message>\d+)", "edit"),
    ("edit", rf"PATCH {HOOK}/messages/(?P<message>\d+)", "edit"),
    ("history", r"GET /channels/(?P<channel>\d+)/messages", "history"),
    ("typing", r"POST /channels/(?P<channel>\d+)/typing", "typing"),
    ("channel", r"GET /channels/(?P<channel>\d+)", "channel"),
    ("callback", r"POST /interactions/\d+/(?P<token>[\w-]+)/callback", "callback"),
    ("open", r"POST /users/@me/channels", "open"),
    ("roles", r"GET /guilds/\d+/roles", "roles"),
    ("application", r"GET /applications/@me", "application"),
    ("endpoint", r"PATCH /applications/@me", "endpoint"),
    ("commands", r"PUT /applications/(?P<app>\d+)/commands", "commands"),
    ("gateway", r"GET /gateway/bot", "gateway"),
    ("download", r"GET /attachments/(?P<file>\d+)/[^/]+", "download"),
]
RESPOND_SECS, TOKEN_SECS = 3, 900
SUPPRESS_EMBEDS = 1 << 2


@dataclass
class Interaction:
    """`response` is the first one. A notice in it is not `shown` until a reply takes its place."""

    id: str
    channel: str
    began: float | None = None
    response: dict | None = None
    original: str | None = None

    @property
    def thinking(self):
        return self.response == {"type": 5} and not self.original


class DiscordServer(PlatformServer):
    # An "overtaking" call is one with the token of an interaction that has had no response.
    methods = (*(name for name, _, _ in ENDPOINTS), "overtaking")

    def __init__(self):
        super().__init__()
        self.url = self.origin + API
        self.token = f"MTQw.{secrets.token_urlsafe(4)}.{secrets.token_urlsafe(27)}"
        self.application_id, self.guild = new_id(), new_id()
        # In an old application the bot has an id of its own.
        self.bot = {"id": new_id(), "username": "laneway", "bot": True}
        self.role = {"id": new_id(), "name": "laneway", "managed": True, "tags": {"bot_id": self.bot["id"]}}
        self._signer = SigningKey.generate()
        self.public_key = self._signer.verify_key.encode().hex()
        self.endpoint_url = None
        self.commands = []
        self.sessions_left = 1000
        # So many calls in so many seconds, for a channel or token.
        self.limits = {}
        self.interactions = {}
        self.gateway = GatewayServer(self)
        self._channels, self._direct, self._files, self._nonces = {}, {}, {}, {}
        self._windows, self._holds, self._messages = {}, {}, {}

    def __enter__(self):
        self.gateway.start()
        return super().__enter__()

    def __exit__(self, *exception):
        self.gateway.stop()
        super().__exit__(*exception)

    def direct(self, user_id):
        if user_id not in self._direct:
            self._direct[user_id] = self._add_channel(type=DM)
        return self._direct[user_id]

    def channel(self, channel_id=None):
        fields = {"id": channel_id} if channel_id else {}
        return self._add_channel(type=TEXT_CHANNEL, guild_id=self.guild, parent_id=new_id(), **fields)

    def thread(self, parent, kind=THREAD):
        return self._add_channel(type=kind, guild_id=self.guild, parent_id=parent["id"])

    def upload(self, data, name, mime_type):
        self._files[file := new_id()] = data
        url = f"{self.origin}/attachments/{file}/{name}?ex=1&hm=signed"
        return {"id": file, "filename": name, "size": len(data), "content_type": mime_type, "url": url}

    def delete(self, chat, message_id):
        with self.lock:
            del self._shown[chat][message_id]

    def expect(self, interaction):
        self.interactions[interaction["token"]] = Interaction(interaction["id"], interaction["channel_id"])

    def interaction(self, event):
        return self.interactions[event[1]["token"]]

    def push(self, event):
        self._begin(event[1])
        self.gateway.push(*event)

    def signed(self, payload, timestamp=None):
        """The request with which Discord calls the interactions endpoint."""
        self._begin(payload)
        body, timestamp = json.dumps(payload).encode(), str(timestamp or int(time.time()))
        signature = self._signer.sign(timestamp.encode() + body).signature.hex()
        headers = {"X-Signature-Ed25519": signature, "X-Signature-Timestamp": timestamp}
        return {"content": body, "headers": headers}

    def respond(self, token, response):
        with self.lock:
            interaction = self.interactions[token]
            if interaction.response:
                raise rules.ACKNOWLEDGED
            if time.monotonic() - interaction.began > RESPOND_SECS:
                raise rules.UNKNOWN_INTERACTION
            if response["type"] == 4:
                rules.check_message(response["data"])
            interaction.response = response

    def answer(self, exchange):
        if not (answer := super().answer(exchange)):
            return None
        status, body = answer
        exchange.reply_headers |= exchange.call.limit_headers
        if status == 429:
            secs = body.get("retry_after", 3600) if isinstance(body, dict) else 3600
            exchange.reply_headers["Retry-After"] = math.ceil(secs)
        if isinstance(body, list):
            exchange.reply_headers["Content-Type"] = "application/json"
            return status, json.dumps(body).encode()
        return (204, b"") if body is None else answer

    def _add_channel(self, **fields):
        channel = {"id": new_id()} | fields
        return self._channels.setdefault(channel["id"], channel)

    def _begin(self, payload):
        if interaction := self.interactions.get(payload.get("token")):
            interaction.began = interaction.began or time.monotonic()

    def _key(self, chat):
        return chat

    def _throttled(self, secs):
        return rules.rate_limited(secs)

    def _read(self, exchange):
        url = urlsplit(exchange.path)
        request = f"{exchange.command} {url.path.removeprefix(API)}"
        hits = ((name, hit, how) for name, rule, how in ENDPOINTS if (hit := re.fullmatch(rule, request)))
        name, hit, how = next(hits, (None, None, None))
        ids = hit.groupdict() if hit else {}
        interaction = self.interactions.get(ids.get("token"))
        params = json.loads(exchange.body) if exchange.body else dict(parse_qsl(url.query))
        call = exchange.call = Call(name, interaction.channel if interaction else ids.get("channel"), params)
        call.how, call.ids, call.interaction, call.limit_headers = how, ids, interaction, {}
        call.bucket = ("webhook" if "token" in ids else how, ids.get("token") or call.chat)
        return call

    def _admit(self, exchange, call):
        authorization = exchange.headers["Authorization"]
        if not call.method or call.ids.get("app", self.application_id) != self.application_id:
            raise rules.error(404, 0, "404: Not Found")
        if call.method == "download":
            if authorization or "hm" not in call.params:
                raise rules.error(403, 0, "a file needs its signature, and must not get the token", bug=True)
            return
        if not re.match(r"DiscordBot \(\S+, \S+\)", exchange.headers["User-Agent"]):
            raise rules.error(403, 40333, "internal network error", bug=True)
        if "token" in call.ids:
            self._admit_token(call)
        elif authorization != f"Bot {self.token}":
            raise rules.UNAUTHORIZED
        elif call.chat and call.chat not in self._channels:
            raise rules.UNKNOWN_CHANNEL
        with self.lock:
            self._charge(call)

    def _admit_token(self, call):
        if not call.interaction or call.time - call.interaction.began > TOKEN_SECS:
            raise rules.EXPIRED_TOKEN
        if call.method != "callback" and not call.interaction.response:
            call.method = "overtaking"
            raise rules.UNKNOWN_WEBHOOK

    def _charge(self, call):
        for scope in (call.bucket, "address", None if "token" in call.ids else "bot"):
            since, until = self._holds.get(scope, (0, 0))
            if call.time < until:
                # A call of another kind may have been on its way before the client heard of it.
                known = scope == call.bucket or call.time - since > JITTER_SECS
                raise rules.rate_limited(until - call.time, everywhere=scope != call.bucket, bug=known)
        most, secs = self.limits.get(call.bucket[1], (5, 5) if call.chat else (50, 1))
        ends, used = self._windows.get(call.bucket, (0, 0))
        ends, used = (ends, used + 1) if call.time < ends else (call.time + secs, 1)
        self._windows[call.bucket] = ends, used
        call.limit_headers = {
            "X-RateLimit-Bucket": call.bucket[0].encode().hex(),
            "X-RateLimit-Limit": most,
            "X-RateLimit-Remaining": max(most - used, 0),
            "X-RateLimit-Reset-After": math.ceil((ends - call.time) * 1000) / 1000,
        }
        if used > most:
            raise rules.rate_limited(ends - call.time, bug=True)

    def _play(self, fault, call):
        if fault in (rules.BANNED, rules.BANNED_IN_JSON):
            self._holds["address"] = call.time, call.time + 3600
        elif isinstance(fault, Refusal) and fault.status == 429:
            scope = "bot" if fault.body["global"] else call.bucket
            self._holds[scope] = call.time, call.time + fault.body["retry_after"]
        return super()._play(fault, call)

    def _perform(self, call):
        return getattr(self, f"_do_{call.how}")(call)

    def _do_create(self, call):
        nonce = call.params.get("nonce")
        if call.params.get("enforce_nonce") and nonce in self._nonces:
            return self._nonces[nonce]
        self._nonces[nonce] = self._show(call, new_id())
        return self._nonces[nonce]

    def _do_finish(self, call):
        if call.interaction.original:
            return self._do_edit(call, call.interaction.original)
        message = self._show(call, new_id())
        call.interaction.original = message["id"]
        return message

    def _do_follow_up(self, call):
        return self._do_finish(call) if call.interaction.thinking else self._show(call, new_id())

    def _do_edit(self, call, message_id=None):
        if (message_id := message_id or call.ids["message"]) not in self._shown[call.chat]:
            raise rules.UNKNOWN_MESSAGE
        return self._show(call, message_id)

    def _show(self, call, message_id):
        body, before = call.params, self._shown[call.chat].get(message_id)
        buttons, source = rules.check_message(body), body["content"].strip()
        text, spans = discord_markdown.read(source)
        spans += discord_markdown.pings(source, body.get("allowed_mentions"))
        quoted = body.get("message_reference", {}).get("message_id")
        if quoted in (each.id for each in self.interactions.values()):
            raise rules.invalid("an interaction is no message to reply to")
        preview = not body.get("flags", 0) & SUPPRESS_EMBEDS
        shown = Shown(message_id, text, source, spans, buttons, reply_to=quoted, preview=preview)
        if before:
            shown = replace(shown, reply_to=before.reply_to, edits=before.edits + 1)
        self._shown[call.chat][message_id] = shown
        message = {"id": message_id, "channel_id": call.chat, "author": self.bot, "content": source}
        message |= {"type": 0, "timestamp": now()}
        if call.interaction:
            message["interaction_metadata"] = {"id": call.interaction.id}
        self._messages[message_id] = message
        self.gateway.push("MESSAGE_UPDATE" if before else "MESSAGE_CREATE", message)
        return message

    def _do_history(self, call):
        later = [each for each in self._shown[call.chat] if int(each) > int(call.params["after"])]
        return [self._messages[each] for each in reversed(later)]

    def _do_typing(self, call):
        return None

    def _do_channel(self, call):
        return self._channels[call.chat]

    def _do_callback(self, call):
        return self.respond(call.ids["token"], call.params)

    def _do_open(self, call):
        if call.params["recipient_id"] in self._channels:
            raise rules.INVALID_RECIPIENT
        return self.direct(call.params["recipient_id"])

    def _do_roles(self, call):
        return [{"id": self.guild, "name": "@everyone"}, self.role]

    def _do_application(self, call):
        keys = {"id": self.application_id, "verify_key": self.public_key, "bot": self.bot}
        return keys | {"interactions_endpoint_url": self.endpoint_url}

    def _do_endpoint(self, call):
        url = call.params.get("interactions_endpoint_url")
        if call.params.keys() != {"interactions_endpoint_url"} or not str(url).startswith("https://"):
            raise rules.error(400, 50035, "Invalid Form Body", bug=True)
        self.endpoint_url = url
        return self._do_application(call)

    def _do_commands(self, call):
        rules.check_commands(call.params)
        self.commands = call.params
        return self.commands

    def _do_gateway(self, call):
        left = self.sessions_left - len(self.gateway.identifies)
        limit = {"total": 1000, "remaining": left, "reset_after": 14_400_000, "max_concurrency": 1}
        return {"url": self.gateway.url, "shards": 1, "session_start_limit": limit}

    def _do_download(self, call):
        return self._files[call.ids["file"]]
