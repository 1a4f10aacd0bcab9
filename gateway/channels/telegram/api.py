"""The Bot API's calls, and what its errors mean."""

from typing import Any
from urllib.parse import quote

import aiohttp

from agent_core.text import Json
from gateway.channels.calls import CALL_SECS, call, fetch_file
from gateway.channels.errors import NotSent, Refused
from gateway.channels.telegram.settings import TelegramSettings


class Moved(Refused):
    """The group has become a supergroup, which has another id."""

    def __init__(self, message: str, chat_id: int) -> None:
        super().__init__(message)
        self.chat_id = chat_id


class BotApi:
    def __init__(self, settings: TelegramSettings, http: aiohttp.ClientSession) -> None:
        self._http = http
        self._base = str(settings.api_base).rstrip("/")
        self._bot = f"bot{settings.bot_token.get_secret_value()}"

    async def call(self, method: str, *, secs: float = CALL_SECS, **parameters: object) -> Any:
        """Parameters that are None are left out."""
        body: Json = {name: value for name, value in parameters.items() if value is not None}
        answer = await call(self._http, f"{self._base}/{self._bot}/{method}", body, secs=secs)
        content = answer.json()
        if content.get("ok"):
            return content["result"]
        cause = f"Telegram's {method} gave {answer.status}: {content.get('description', 'no description')}"
        details = content.get("parameters", {})
        if "retry_after" in details:
            raise NotSent(cause, float(details["retry_after"]))
        if "migrate_to_chat_id" in details:
            raise Moved(cause, details["migrate_to_chat_id"])
        if answer.status in (401, 404):
            raise NotSent(f"{cause}. Check bot_token and api_base.")
        raise answer.failure(cause)

    async def download(self, path: str, max_bytes: int) -> bytes:
        return await fetch_file(self._http, f"{self._base}/file/{self._bot}/{quote(path)}", max_bytes)
