"""Slack, by the Events API or by Socket Mode."""

import hmac
import re
import time
from collections.abc import AsyncGenerator, Mapping, Sequence
from functools import cached_property

import structlog

from agent_core.lanes.pace import Pace
from agent_core.lanes.settings import DAY_SECS
from agent_core.text import Json, well_formed
from gateway.channels.calls import CALL_SECS
from gateway.channels.errors import NotSent, PlatformError
from gateway.channels.events import Attachment, Event, Message
from gateway.channels.framing import is_command
from gateway.channels.protocol import Channel, Outgoing
from gateway.channels.slack import files, sending
from gateway.channels.slack.api import OPEN_SOCKET, Misconfigured, WebApi
from gateway.channels.slack.inbound import CHALLENGE, Inbound, notice_for, payload_of
from gateway.channels.slack.listener import listen_by_socket
from gateway.channels.slack.manifest import EVENTS, SCOPES
from gateway.channels.slack.markup import MRKDWN
from gateway.channels.slack.settings import SlackSettings
from gateway.channels.slack.threads import Threads
from gateway.findings import Finding

REPLAY_SECS = 300
# Of the three seconds that Slack waits for an answer.
HURRIED_CALL_SECS = 2
SCOPES_FIX = "Paste `laneway channels manifest slack` under App Manifest, and reinstall the app."
log = structlog.get_logger()


class Slack(Channel[SlackSettings]):
    kind = "slack"
    settings_type = SlackSettings
    dialect = MRKDWN
    redelivery_secs = 2 * DAY_SECS
    limit_with_buttons = sending.MAX_SECTION_CHARS
    edits = True
    # A workspace may edit 50 times a minute, and a preview costs one edit at most, the last one included.
    preview_pace = Pace(1.25)
    # A person's id is enough for a post, and outlasts a change of app.
    routes_last = False
    _bot_id = ""
    _lacking: Sequence[str] = ()

    @cached_property
    def _api(self) -> WebApi:
        return WebApi(self.settings, self.http, self.board)

    @cached_property
    def _threads(self) -> Threads:
        return Threads(self.board)

    @cached_property
    def _inbound(self) -> Inbound:
        return Inbound(self._threads, self._is_named, self._own_id)

    def _is_named(self, person: object) -> bool:
        return person in self.settings.owners or person in self.settings.allow_from

    @property
    def takes_webhooks(self) -> bool:
        return self.settings.signing_secret is not None

    def verify(self, headers: Mapping[str, str], body: bytes) -> bool:
        secret, sent_at = self.settings.signing_secret, headers.get("x-slack-request-timestamp", "")
        if not (secret and re.fullmatch(r"[0-9]{1,12}", sent_at)):
            return False
        signed = hmac.new(secret.get_secret_value().encode(), f"v0:{sent_at}:".encode() + body, "sha256")
        given, expected = headers.get("x-slack-signature", ""), f"v0={signed.hexdigest()}"
        is_recent = abs(time.time() - int(sent_at)) <= REPLAY_SECS
        return is_recent and hmac.compare_digest(given.encode(), expected.encode())

    async def parse(self, body: bytes) -> Sequence[Event]:
        return await self._inbound.read(payload_of(body))

    def webhook_response(self, body: bytes, outcomes: Sequence[str]) -> Json | None:
        if CHALLENGE in outcomes:
            return {"challenge": well_formed(str(payload_of(body).get("challenge", "")))}
        return notice_for(outcomes)

    def listen(self) -> AsyncGenerator[Sequence[Event], Sequence[str]]:
        if self.settings.app_token:
            return listen_by_socket(self._api, self._inbound, self.check)
        return super().listen()

    async def check(self) -> None:
        granted = await self._identify(CALL_SECS)
        lacking = [scope for scope in SCOPES if granted and scope not in granted]
        if "chat:write" in lacking or set(EVENTS.values()) <= set(lacking):
            raise Misconfigured(f"The app lacks the scopes {', '.join(lacking)}. {SCOPES_FIX}")
        if lacking and lacking != self._lacking:
            log.warning("slack_scopes_missing", scopes=lacking, fix=SCOPES_FIX)
        self._lacking = lacking

    async def diagnose(self) -> Sequence[Finding]:
        found = [*await super().diagnose()]
        if self._lacking:
            found.append(Finding("warn", f"The app lacks the scopes {', '.join(self._lacking)}.", SCOPES_FIX))
        if self.settings.app_token:
            # It only hands out an address, which lapses unused.
            await self._api.call(OPEN_SOCKET)
            found.append(Finding("ok", "Its app_token opens Socket Mode."))
        return found

    async def send(self, message: Outgoing) -> str:
        return await sending.send(self._api, message)

    async def acknowledge(self, message: Message) -> None:
        if message.group and not message.tap:
            await self._threads.join(message)
        # An app cannot show that it types. Edits, taps and slash commands have no new message to mark.
        is_new = message.key == message.id and (message.group or message.route)
        if is_new and not is_command(message):
            channel = message.route or message.chat
            await self._api.call("reactions.add", channel=channel, timestamp=message.id, name="eyes")

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        return await files.download(attachment, max_bytes, self._api, self.http, self.settings)

    async def _own_id(self) -> str:
        """For the rare event that does not name the bot among its `authorizations`."""
        if not self._bot_id:
            try:
                await self._identify(HURRIED_CALL_SECS)
            except PlatformError as error:
                raise NotSent(error.message) from None
        return self._bot_id

    async def _identify(self, secs: float) -> list[str]:
        """Gives the token's scopes, if Slack names them."""
        answer = await self._api.exchange("auth.test", {}, secs)
        self._bot_id = answer.json()["user_id"]
        return re.findall(r"[^,\s]+", answer.headers.get("X-OAuth-Scopes", ""))
