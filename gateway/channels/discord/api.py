"""Calls to Discord's HTTP API, what its errors mean, and which hosts are Discord's."""

import json
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

import aiohttp
from yarl import URL

from agent_core.text import Json
from gateway.channels.board import Board
from gateway.channels.calls import CALL_SECS, Answer, call, fetch_file
from gateway.channels.discord.limits import Endpoint, Limits
from gateway.channels.discord.payloads import digest
from gateway.channels.discord.settings import DiscordSettings
from gateway.channels.errors import NotSent, OutcomeUnknown, Refused

CDN_HOSTS = ("cdn.discordapp.com", "media.discordapp.net")
BAD_TOKEN = "Check bot_token: Reset Token on the developer portal's Bot page gives a new one."
FIXES = {
    50001: "Add the bot to that server, and let it view the channel.",
    50007: "That person has blocked the bot, or takes no direct messages from it.",
    50013: "Give the bot Send Messages and Send Messages in Threads there.",
    50278: "That person shares no server with the bot.",
}
# A rate limit that does not come as a 429.
OPENING_TOO_FAST = 40003


class Rejected(Refused):
    """With the HTTP status, and Discord's own `number` for the error."""

    def __init__(self, message: str, status: int, number: object) -> None:
        super().__init__(message)
        self.http_status = status
        self.number = number


class Api:
    def __init__(self, settings: DiscordSettings, http: aiohttp.ClientSession, board: Board) -> None:
        self.bot_token = settings.bot_token.get_secret_value()
        self.token_digest = digest(self.bot_token)
        self.user_agent = f"DiscordBot (laneway, {version('laneway')})"
        self._http = http
        self._base = URL(str(settings.api_base))
        self._application = settings.application_id
        self._limits = Limits(board, self.token_digest)

    async def call(
        self, name: str, body: Json | list[Json] | None = None, *, secs: float = CALL_SECS, **ids: str
    ) -> Any:
        """`name` is as in "GET /channels/{channel}". Errors quote only that, since `ids` may hold a token."""
        method, template = name.split()
        path = template.format(app=self._application, **{key: quote(ids[key], safe="@") for key in ids})
        major = digest(ids["token"]) if "token" in ids else ids.get("channel") or ids.get("guild", "")
        endpoint = Endpoint(name, major, as_bot="token" not in ids)
        headers = {"User-Agent": self.user_agent}
        if endpoint.as_bot:
            headers["Authorization"] = f"Bot {self.bot_token}"
        await self._limits.wait(endpoint)
        url = str(self._base).rstrip("/") + path
        answer = await call(self._http, url, body, method=method, headers=headers, secs=secs)
        cause = "" if answer.status < 300 else _cause(endpoint, answer)
        cause = cause.replace(ids["token"], "…") if "token" in ids else cause
        if wait_secs := await self._limits.note(endpoint, answer, cause):
            raise NotSent(cause, wait_secs)
        if 400 <= answer.status < 500 and answer.status != 408:
            number = answer.json().get("code")
            raise NotSent(cause) if number == OPENING_TOO_FAST else Rejected(cause, answer.status, number)
        if cause:
            raise answer.failure(cause)
        try:
            return json.loads(answer.body or b"null")
        except ValueError:
            raise OutcomeUnknown(f"Discord's answer to {name} is not JSON. Check api_base.") from None

    async def download(self, address: str, max_bytes: int) -> bytes:
        """The address is signed, and needs no token."""
        url = URL(address)
        on_cdn = url.scheme == "https" and url.host in CDN_HOSTS and url.port == 443
        if not (on_cdn or _origin(url) == _origin(self._base)) or url.user or url.password:
            raise Refused(f"The file is at {url.host}, which is not one of Discord's hosts.")
        return await fetch_file(self._http, str(url), max_bytes)

    def gateway_url(self, address: str) -> URL:
        """Raises unless the token may be sent there."""
        url = URL(address)
        at_discord = url.scheme == "wss" and (url.host or "").endswith((".discord.gg", ".discord.com"))
        schemes = ("wss", "ws") if self._base.scheme == "http" else ("wss",)
        if not (at_discord or (url.host == self._base.host and url.scheme in schemes)):
            where = f"{url.scheme}://{url.host}"
            raise NotSent(f"The Gateway is said to be at {where}, which is neither Discord nor api_base.")
        return url


def _origin(url: URL) -> tuple[str, str | None, int | None]:
    return url.scheme, url.host, url.port


def _cause(endpoint: Endpoint, answer: Answer) -> str:
    content = answer.json()
    number = content.get("code")
    cause = f"Discord's {endpoint.name} gave {answer.status}: {content.get('message', 'no description')}"
    cause += f" ({number})." if number else "."
    if answer.status == 401 and endpoint.as_bot:
        return f"{cause} {BAD_TOKEN}"
    return f"{cause} {FIXES[number]}" if isinstance(number, int) and number in FIXES else cause
