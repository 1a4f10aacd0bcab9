"""WhatsApp's Cloud API."""

import asyncio
import hmac
import json
from collections.abc import Mapping, Sequence
from urllib.parse import quote

from agent_core.chats.addresses import ChatAddress
from agent_core.errors import TooLarge
from agent_core.lanes.pace import Pace
from agent_core.lanes.settings import DAY_SECS
from agent_core.text import Json
from gateway.channels.calls import call, fetch_file
from gateway.channels.errors import NotSent, Refused
from gateway.channels.events import Attachment, Event, Message
from gateway.channels.protocol import Channel, Outgoing
from gateway.channels.whatsapp.markup import WHATSAPP
from gateway.channels.whatsapp.notifications import WINDOW_CLOSED, describe_error, read_notification
from gateway.channels.whatsapp.settings import SCOPED_ID, WhatsAppSettings
from gateway.guards.tokens import is_secret

BAD_TOKEN = (0, 190)
PAIR_LIMIT = 131056
PASSING = (1, 2, 4, 80007, 130429, 131000, 131016)
PAIR_INTERVAL_SECS = 6
MAX_BUTTONS = 3
MAX_LABEL_CHARS = 20
# A template's body holds 1,024 characters, its own words included.
MAX_TEMPLATE_TEXT_CHARS = 900
LARGE_BODY_BYTES = 64 * 1024


class WindowClosed(Refused):
    code = "window_closed"


class WhatsApp(Channel[WhatsAppSettings]):
    kind = "whatsapp"
    settings_type = WhatsAppSettings
    dialect = WHATSAPP
    redelivery_secs = 8 * DAY_SECS
    limit_with_buttons = 1024
    typing_secs = 20
    reports_failures = True

    @property
    def account(self) -> str:
        return self.settings.phone_number_id

    def handshake(self, query: Mapping[str, str]) -> str | None:
        known = is_secret(query.get("hub.verify_token", ""), self.settings.verify_token)
        return query.get("hub.challenge") if known and query.get("hub.mode") == "subscribe" else None

    def verify(self, headers: Mapping[str, str], body: bytes) -> bool:
        digest = hmac.digest(self.settings.app_secret.get_secret_value().encode(), body, "sha256")
        given = headers.get("x-hub-signature-256", "").lower()
        return hmac.compare_digest(given.encode(), f"sha256={digest.hex()}".encode())

    async def parse(self, body: bytes) -> Sequence[Event]:
        def read() -> list[Event]:
            return list(read_notification(json.loads(body), self.account))

        return await asyncio.to_thread(read) if len(body) > LARGE_BODY_BYTES else read()

    async def check(self) -> None:
        await self._graph(self.account)

    def pace(self, chat: ChatAddress) -> Pace:
        return Pace(PAIR_INTERVAL_SECS, burst=40)

    async def send(self, message: Outgoing) -> str:
        if not message.window_closed:
            try:
                return await self._post(message.to, _content(message))
            except WindowClosed:
                pass
        return await self._send_template(message)

    async def acknowledge(self, message: Message) -> None:
        await self._mark_read(message.id)

    async def show_typing(self, chat: ChatAddress, message_id: str) -> None:
        await self._mark_read(message_id, typing_indicator={"type": "text"})

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        media = await self._graph(quote(attachment.ref, safe=""))
        if int(media.get("file_size", 0)) > max_bytes:
            raise TooLarge("The file is too large.")
        return await fetch_file(self.http, media["url"], max_bytes, self._token)

    async def _send_template(self, message: Outgoing) -> str:
        name = self.settings.template
        closed = f"The person last wrote over 24 hours ago (WhatsApp error {WINDOW_CLOSED})"
        if not name:
            raise WindowClosed(f"{closed}, and no template is configured.")
        template: Json = {"name": name, "language": {"code": self.settings.template_language}}
        # A parameter holds no line breaks or runs of spaces.
        text = " ".join(message.plain.split())
        fits = len(text) <= MAX_TEMPLATE_TEXT_CHARS
        if self.settings.template_takes_text:
            parameter = {"type": "text", "text": text if fits else text[: MAX_TEMPLATE_TEXT_CHARS - 1] + "…"}
            template["components"] = [{"type": "body", "parameters": [parameter]}]
        message_id = await self._post(message.to, {"type": "template", "template": template})
        if not (self.settings.template_takes_text and fits):
            raise WindowClosed(f"{closed}. The template {name} was sent, and did not hold the whole reply.")
        return message_id

    async def _post(self, chat: ChatAddress, content: Json) -> str:
        person = chat.route or chat.chat
        # In `to`, a scoped id is accepted and nothing arrives.
        recipient = {
            "recipient_type": "individual",
            "recipient" if SCOPED_ID.fullmatch(person) else "to": person,
        }
        return str((await self._messages(**recipient, **content))["messages"][0]["id"])

    async def _mark_read(self, message_id: str, **more: Json) -> None:
        await self._messages(status="read", message_id=message_id, **more)

    async def _messages(self, **fields: object) -> Json:
        return await self._graph(f"{self.account}/messages", {"messaging_product": "whatsapp", **fields})

    async def _graph(self, path: str, body: Json | None = None) -> Json:
        url = f"{str(self.settings.api_base).rstrip('/')}/{path}"
        answer = await call(self.http, url, body, bearer=self._token)
        content = answer.json()
        if answer.status == 200 and content:
            return content
        if not isinstance(error := content.get("error"), dict):
            raise answer.failure(f"WhatsApp gave HTTP {answer.status}.")
        cause, code = describe_error(error), error.get("code")
        if code == WINDOW_CLOSED:
            raise WindowClosed(cause)
        if code == PAIR_LIMIT:
            raise NotSent(cause, PAIR_INTERVAL_SECS)
        if code in BAD_TOKEN:
            raise NotSent(f"{cause} Check access_token.")
        raise NotSent(cause) if code in PASSING else answer.failure(cause)

    @property
    def _token(self) -> str:
        return self.settings.access_token.get_secret_value()


def _content(message: Outgoing) -> Json:
    if not message.buttons:
        return {"type": "text", "text": {"body": message.text, "preview_url": False}}
    buttons = [
        {"type": "reply", "reply": {"id": button.text, "title": button.label[:MAX_LABEL_CHARS]}}
        for button in message.buttons[:MAX_BUTTONS]
    ]
    interactive = {"type": "button", "body": {"text": message.text}, "action": {"buttons": buttons}}
    return {"type": "interactive", "interactive": interactive}
