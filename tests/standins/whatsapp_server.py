"""A WhatsApp Cloud API server for one business number, which refuses what Meta refuses.

The Graph API has paths rather than methods, so calls go by the names in `WhatsAppServer.methods`.
"""

import hashlib
import hmac
import itertools
import json
import re
import secrets
import time
from collections import defaultdict
from urllib.parse import parse_qsl, urlsplit

from tests.standins import whatsapp_rules as rules
from tests.standins.platform_server import Call, PlatformServer, Shown
from tests.standins.whatsapp_events import Person, message_id
from tests.standins.whatsapp_rules import check_fields, error, require

VERSION = "v26.0"
WINDOW_SECS = 24 * 3600
DOWNLOADS = "/whatsapp_business/attachments/"
USER_ID = re.compile(r"[A-Z]{2}\.(?:ENT\.)?[A-Za-z0-9]{1,128}")
ADDRESSING = "to recipient recipient_type type context biz_opaque_callback_data"

_numbers = itertools.count(1)


class WhatsAppServer(PlatformServer):
    methods = ("send", "read", "typing", "phone_number", "media", "download")

    def __init__(self, *, chat_per_sec=1 / 6, overall_per_sec=80):
        """A limit of None is no limit."""
        super().__init__()
        self.chat_per_sec = chat_per_sec
        self.overall_per_sec = overall_per_sec
        self.url = f"{self.origin}/{VERSION}"
        self.access_token = f"EAA{secrets.token_hex(48)}"
        self.app_secret = secrets.token_hex(16)
        self.verify_token = secrets.token_urlsafe(16)
        self.phone_number_id = str(106540352240000 + next(_numbers))
        self.display_phone_number = "15550783881"
        self.templates = dict(rules.TEMPLATES)
        self.trackers = {}  # each sent message's biz_opaque_callback_data, which its statuses echo
        self._aliases, self._inbound, self._media = {}, {}, {}
        self._last_heard = defaultdict(int)
        self._failing_late = set()
        self._undelivered = defaultdict(list)

    def person(self, name="Ada", *, by="both", phone=None, user_id=None):
        number = next(_numbers)
        person = Person(self, phone or f"1650{number:07}", user_id or f"US.1349{number:016}", name, by)
        self.link(person.user_id, person)
        return person

    def link(self, key, chat):
        self._aliases[key] = self._key(chat)

    def heard(self, chat, message):
        with self.lock:
            key = self._inbound[message.get("id")] = self._key(chat)
            if message.get("type") != "system":
                self._last_heard[key] = max(self._last_heard[key], int(message.get("timestamp", 0)))

    def close_window(self, chat, late=False):
        """Until the person writes again, all but templates fail: at once, or if `late`, after a 200."""
        with self.lock:
            self._last_heard[key := self._key(chat)] = 0
            (self._failing_late.add if late else self._failing_late.discard)(key)

    def undelivered(self, chat):
        """The messages that got a 200 and were never shown."""
        with self.lock:
            return list(self._undelivered[self._key(chat)])

    def add_media(self, data, mime_type):
        media_id = str(1037543291540000 + next(_numbers))
        self._media[media_id] = (data, mime_type)
        return media_id

    def envelope(self, *entries, phone_number_id=None):
        """A webhook's body. An entry is an event or a list of changes; a change, an event or a list."""
        metadata = {"display_phone_number": self.display_phone_number}
        metadata["phone_number_id"] = phone_number_id or self.phone_number_id

        def listed(item):
            return item if isinstance(item, list) else [item]

        def change(events):
            value = {"messaging_product": "whatsapp", "metadata": metadata}
            for name, items in (pair for event in listed(events) for pair in event.items()):
                fresh = [each for each in items if name != "contacts" or each not in value.get(name, [])]
                value[name] = value.get(name, []) + fresh
            return {"field": "messages", "value": value}

        entry = [{"id": "102290129340398", "changes": list(map(change, listed(each)))} for each in entries]
        return {"object": "whatsapp_business_account", "entry": entry}

    def sign(self, raw):
        digest = hmac.new(self.app_secret.encode(), raw, hashlib.sha256).hexdigest()
        return {"Content-Type": "application/json", "X-Hub-Signature-256": f"sha256={digest}"}

    def webhook(self, *entries, **options):
        """The `content` and `headers` of a signed post, with slashes and non-ASCII escaped as Meta does."""
        raw = (
            json.dumps(self.envelope(*entries, **options), separators=(",", ":")).replace("/", r"\/").encode()
        )
        return {"content": raw, "headers": self.sign(raw)}

    def _key(self, chat):
        key = chat.phone if isinstance(chat, Person) else chat
        if isinstance(key, str) and not USER_ID.fullmatch(key):
            key = re.sub(r"[-+() ]", "", key)
        return self._aliases.get(key, key)

    def _read(self, exchange):
        url = urlsplit(exchange.path)
        query, node = dict(parse_qsl(url.query)), url.path.removeprefix(f"/{VERSION}/")
        if exchange.command == "GET" and url.path == DOWNLOADS:
            return Call("download", query.get("mid"), query)
        if exchange.command == "GET" and node.isdigit():
            return (
                Call("phone_number", None, query)
                if node == self.phone_number_id
                else Call("media", node, query)
            )
        if exchange.command != "POST" or node != f"{self.phone_number_id}/messages":
            return Call(f"{exchange.command} {url.path}", None, query)
        body = json.loads(exchange.body) if exchange.headers.get_content_type() == "application/json" else {}
        if "status" in body:
            method = "typing" if "typing_indicator" in body else "read"
            return Call(method, self._inbound.get(body.get("message_id", "")), body)
        return Call("send", self._key(body.get("to") or body.get("recipient")), body)

    def _admit(self, exchange, call):
        if exchange.headers["Authorization"] != f"Bearer {self.access_token}":
            raise error(190, bug="Authorization" not in exchange.headers)
        require(call.method in self.methods, "Unsupported request: the object does not exist.")

    def _throttled(self, secs):
        return error(131056, bug=True)

    def _perform(self, call):
        if call.method == "send":
            return self._send(call)
        if call.method in ("read", "typing"):
            return self._mark_read(call)
        if call.method == "phone_number":
            number = {"id": self.phone_number_id, "display_phone_number": "+1 555-078-3881"}
            return number | {"verified_name": "Laneway", "quality_rating": "GREEN"}
        if call.chat not in self._media:
            raise error(100, f"Unsupported get request. Object with ID '{call.chat}' does not exist.")
        data, mime_type = self._media[call.chat]
        if call.method == "download":
            return data
        media = {"messaging_product": "whatsapp", "id": call.chat, "mime_type": mime_type}
        media |= {"sha256": hashlib.sha256(data).hexdigest(), "file_size": len(data)}
        return media | {"url": f"{self.origin}{DOWNLOADS}?mid={call.chat}&hash={secrets.token_urlsafe(12)}"}

    def _mark_read(self, call):
        body = call.params
        check_fields("body", body, "messaging_product status message_id", "typing_indicator")
        require(body["messaging_product"] == "whatsapp", "Param messaging_product must be whatsapp.")
        require(body["status"] == "read", "Param status must be read.")
        require(
            body.get("typing_indicator", {"type": "text"}) == {"type": "text"}, "Invalid typing_indicator."
        )
        require(call.chat, f"Invalid message_id: {body['message_id']}", 131009)
        return {"success": True}

    def _send(self, call):
        body, shown = call.params, self._compose(call)
        if self._spend(call, call.chat, self.chat_per_sec, 45):
            raise error(131056, bug=True)
        if self._spend(call, "overall", self.overall_per_sec, self.overall_per_sec):
            raise error(130429, bug=True)
        lost = not shown.template and time.time() - self._last_heard[call.chat] > WINDOW_SECS
        if USER_ID.fullmatch(body.get("to") or ""):
            self.refusals.append(f"send to {call.chat}: a business-scoped id belongs in `recipient`")
            lost = True
        elif lost and call.chat not in self._failing_late:
            raise error(131047, "More than 24 hours have passed since the customer last replied.")
        if lost:
            self._undelivered[call.chat].append(shown)
        else:
            self._shown[call.chat][shown.id] = shown
        self.trackers[shown.id] = body.get("biz_opaque_callback_data")
        if body.get("to"):
            contact = {"input": body["to"], "wa_id": re.sub(r"\D", "", body["to"])}
        else:
            contact = {"input": body["recipient"], "user_id": body["recipient"]}
        return {"messaging_product": "whatsapp", "contacts": [contact], "messages": [{"id": shown.id}]}

    def _compose(self, call):
        body, kind = call.params, call.params.get("type", "text")
        require(kind in ("text", "interactive", "template"), f"This stand-in cannot send a {kind}.")
        check_fields("body", body, f"messaging_product {kind}", ADDRESSING)
        require(body["messaging_product"] == "whatsapp", "Param messaging_product must be whatsapp.")
        require(body.get("recipient_type", "individual") == "individual", "Invalid recipient_type.")
        require(isinstance(call.chat, str), "The parameter to is required.")
        require(call.chat.isdigit() or USER_ID.fullmatch(call.chat), "The phone number is malformed.", 131009)
        require(body.get("to") or USER_ID.fullmatch(body["recipient"]), "Invalid recipient.", 131009)
        require(len(body.get("biz_opaque_callback_data", "")) <= 512, "biz_opaque_callback_data is too long.")
        target = None
        if "context" in body:
            check_fields("context", body["context"], "message_id")
            target = body["context"]["message_id"]
            known = self._inbound.get(target) == call.chat or target in self._shown[call.chat]
            require(known, f"Invalid context message_id: {target}", 131009)
        return Shown(message_id(), reply_to=target, **rules.content(kind, body[kind], self.templates))
