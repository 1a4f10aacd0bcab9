"""Telegram, by webhook or by long polling."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import structlog

from agent_core.chats.addresses import ChatAddress
from agent_core.errors import TooLarge, Unavailable
from agent_core.lanes.pace import Pace
from agent_core.lanes.settings import DAY_SECS
from agent_core.text import Json
from agent_core.turn.commands import MEANINGS
from gateway.channels.calls import CALL_SECS
from gateway.channels.errors import NotSent, PlatformError, Refused
from gateway.channels.events import Attachment, Event, Message, or_malformed
from gateway.channels.protocol import CHECK_SECS, Channel, Outgoing
from gateway.channels.telegram.api import BotApi, Moved
from gateway.channels.telegram.diagnosis import judge_polling, judge_webhook
from gateway.channels.telegram.markup import HTML
from gateway.channels.telegram.settings import TelegramSettings
from gateway.channels.telegram.updates import GENERAL_TOPIC, KINDS, Bot, needs_username, read_update
from gateway.findings import Finding
from gateway.guards.tokens import is_secret

POLL_SECS = 30
log = structlog.get_logger()


class Telegram(Channel[TelegramSettings]):
    kind = "telegram"
    settings_type = TelegramSettings
    dialect = HTML
    redelivery_secs = 2 * DAY_SECS
    edits = True
    registers_webhook = True
    _username = ""

    @cached_property
    def _api(self) -> BotApi:
        return BotApi(self.settings, self.http)

    @property
    def account(self) -> str:
        return self.settings.bot_id

    @property
    def takes_webhooks(self) -> bool:
        return not self.settings.polls

    def verify(self, headers: Mapping[str, str], body: bytes) -> bool:
        secret = self.settings.webhook_secret
        return secret is not None and is_secret(headers.get("x-telegram-bot-api-secret-token", ""), secret)

    async def parse(self, body: bytes) -> Sequence[Event]:
        update = json.loads(body)
        if not self._username and needs_username(update):
            try:
                await self._learn_username()
            except PlatformError:
                raise Unavailable("The bot's own name is not known yet.", retry_after=2) from None
        return self._read([update])

    async def listen(self) -> AsyncGenerator[Sequence[Event], Sequence[str]]:
        await self._learn_username()
        await self._set_menu()
        if not self.settings.polls:
            await self._register_webhook()
            while True:
                await self._check_webhook()
                yield []
                await asyncio.sleep(CHECK_SECS)

        await self._api.call("deleteWebhook")
        offset, wait = None, 0
        while True:
            updates = await self._api.call(
                "getUpdates", offset=offset, timeout=wait, allowed_updates=KINDS, secs=wait + CALL_SECS
            )
            yield self._read(updates)
            # The offset confirms what is now stored. It is not kept longer, since ids restart after a lull.
            offset, wait = updates[-1]["update_id"] + 1 if updates else None, POLL_SECS

    async def diagnose(self) -> Sequence[Finding]:
        await self._learn_username()
        hook = await self._api.call("getWebhookInfo")
        found = judge_polling(hook) if self.settings.polls else judge_webhook(hook, self.webhook_url)
        return [Finding("ok", f"The token is that of @{self._username}."), *found]

    def pace(self, chat: ChatAddress) -> Pace:
        # With its burst, a group stays within 20 a minute.
        return Pace(3.5 if chat.chat.startswith("-") else 1, burst=3)

    async def send(self, message: Outgoing) -> str:
        try:
            return await self._put(message)
        except Moved as moved:
            to = replace(message.to, chat=str(moved.chat_id))
            return await self._put(replace(message, to=to, quote=None, replaces=None))
        except Refused as error:
            if not message.replaces:
                raise
            if "message is not modified" in error.message:
                return message.replaces
            return await self._put(replace(message, replaces=None))

    async def acknowledge(self, message: Message) -> None:
        if message.tap:
            await self._api.call("answerCallbackQuery", callback_query_id=message.tap)

    async def show_typing(self, chat: ChatAddress, message_id: str) -> None:
        # The General topic has no id when sending, and the id 1 when typing.
        thread = 1 if chat.route == GENERAL_TOPIC else _number(chat.thread)
        await self._api.call(
            "sendChatAction", chat_id=int(chat.chat), message_thread_id=thread, action="typing"
        )

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        try:
            file = await self._api.call("getFile", file_id=attachment.ref)
        except Refused as error:
            raise TooLarge(error.message) if "file is too big" in error.message else error from None
        if "file_path" not in file:
            raise Refused("Telegram gave no path for the file.")
        return await self._api.download(file["file_path"], max_bytes)

    async def _put(self, message: Outgoing) -> str:
        # No preview, since Telegram would fetch whatever address the model was talked into writing.
        fields: Json = {"chat_id": int(message.to.chat), "link_preview_options": {"is_disabled": True}}
        if message.buttons:
            rows = [[{"text": button.label, "callback_data": button.text}] for button in message.buttons]
            fields["reply_markup"] = {"inline_keyboard": rows}
        if message.replaces:
            put = partial(self._api.call, "editMessageText", message_id=int(message.replaces), **fields)
        else:
            if message.quote:
                fields["reply_parameters"] = {
                    "message_id": int(message.quote),
                    "allow_sending_without_reply": True,
                }
            put = partial(
                self._api.call, "sendMessage", message_thread_id=_number(message.to.thread), **fields
            )
        try:
            sent = await put(text=message.text, parse_mode="HTML")
        except Refused as error:
            if "entit" not in error.message.lower():
                raise
            sent = await put(text=message.plain)
        return message.replaces or str(sent["message_id"])

    def _read(self, updates: Sequence[Any]) -> list[Event]:
        return [or_malformed(self._read_one, update) for update in updates]

    def _read_one(self, update: Json) -> Event:
        message = update.get("message") or {}
        new_id = message.get("migrate_to_chat_id")
        if new_id and str(old_id := message["chat"]["id"]) in self.settings.allow_from:
            fix = "It is now a supergroup. Put its new id in allow_from."
            log.warning("group_has_a_new_id", old_id=old_id, new_id=new_id, fix=fix)
        return read_update(update, Bot(self.account, self._username))

    async def _learn_username(self) -> None:
        self._username = (await self._api.call("getMe"))["username"]

    async def _set_menu(self) -> None:
        commands = [{"command": command[1:], "description": meaning} for command, meaning in MEANINGS.items()]
        try:
            await self._api.call("setMyCommands", commands=commands)
        except PlatformError as error:
            log.warning("command_menu_not_set", cause=error.message)

    async def _register_webhook(self) -> None:
        if self.webhook_url is None or self.settings.webhook_secret is None:
            log.warning("webhook_not_registered", fix="Set gateway.public_url, or call setWebhook yourself.")
            return
        secret = self.settings.webhook_secret.get_secret_value()
        await self._api.call("setWebhook", url=self.webhook_url, secret_token=secret, allowed_updates=KINDS)

    async def _check_webhook(self) -> None:
        hook = await self._api.call("getWebhookInfo")
        if not hook["url"]:
            raise NotSent("Telegram has no webhook for this bot. Set gateway.public_url, or use polling.")
        if self.webhook_url and hook["url"] != self.webhook_url:
            raise NotSent("Another program has set this bot's webhook to its own address.")
        if hook["pending_update_count"] and time.time() - hook.get("last_error_date", 0) < 3 * CHECK_SECS:
            raise NotSent(f"Telegram cannot reach the webhook: {hook.get('last_error_message')}")


def _number(text: str | None) -> int | None:
    return int(text) if text else None
