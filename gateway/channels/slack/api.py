"""The Web API's calls, and what its errors mean."""

from urllib.parse import urlencode

import aiohttp

from agent_core.text import Json
from gateway.channels.board import Board
from gateway.channels.calls import CALL_SECS, Answer, call
from gateway.channels.errors import NotSent, OutcomeUnknown, PlatformError, Refused
from gateway.channels.slack.settings import SlackSettings

OPEN_SOCKET = "apps.connections.open"
# These take no JSON.
BY_QUERY = ("files.info",)
USUAL_WAIT_SECS = 5
MAX_WAIT_SECS = 3600
THROTTLED = ("ratelimited", "rate_limited")
BAD_TOKEN = (
    "not_authed",
    "invalid_auth",
    "token_revoked",
    "token_expired",
    "account_inactive",
    "not_allowed_token_type",
)
PASSING = ("service_unavailable", "request_timeout", "team_added_to_org", "org_login_required")
# Slack says of these that part of the work may have been done.
DOUBTFUL = ("internal_error", "fatal_error")
FIXES = {
    "not_in_channel": "Invite the app to that channel.",
    "channel_not_found": "Check the id, and invite the app if the channel is private.",
    "messages_tab_disabled": "Turn the Messages Tab on, under App Home.",
}


class Misconfigured(NotSent):
    """It will fail until the operator changes the config or the app."""


class Declined(Refused):
    def __init__(self, message: str, error: str) -> None:
        super().__init__(message)
        self.error = error


class WebApi:
    def __init__(self, settings: SlackSettings, http: aiohttp.ClientSession, board: Board) -> None:
        self._settings = settings
        self._http = http
        self._board = board
        self._base = str(settings.api_base).rstrip("/")

    async def call(self, method: str, **parameters: object) -> Json:
        """Parameters that are None are left out."""
        given = {name: value for name, value in parameters.items() if value is not None}
        return (await self.exchange(method, given)).json()

    async def exchange(self, method: str, parameters: Json, secs: float = CALL_SECS) -> Answer:
        # A rate limit holds for the method in the whole workspace, whichever replica or chat met it.
        if wait := await self._board.secs_left(limit := f"limit {method}"):
            raise NotSent(f"Slack's {method} is rate limited.", wait)
        setting = "app_token" if method == OPEN_SOCKET else "bot_token"
        token, url = getattr(self._settings, setting).get_secret_value(), f"{self._base}/{method}"
        if method in BY_QUERY:
            answer = await call(self._http, f"{url}?{urlencode(parameters)}", bearer=token, secs=secs)
        else:
            answer = await call(self._http, url, parameters, bearer=token, secs=secs)
        content = answer.json()
        if content.get("ok"):
            return answer
        if answer.status == 429 or content.get("error") in THROTTLED:
            await self._board.post(limit, wait := _wait_secs(answer))
            raise NotSent(f"Slack's {method} is rate limited.", wait)
        raise _failure(method, answer, setting)


def _wait_secs(answer: Answer) -> float:
    try:
        return max(1, min(int(answer.headers.get("Retry-After", "")), MAX_WAIT_SECS))
    except ValueError:
        return USUAL_WAIT_SECS


def _failure(method: str, answer: Answer, setting: str) -> PlatformError:
    content = answer.json()
    error = str(content.get("error", ""))
    cause = f"Slack's {method} gave {error or f'HTTP {answer.status}'}."
    if error in BAD_TOKEN:
        return Misconfigured(f"{cause} Check {setting}, and that the app is installed.")
    if error == "missing_scope":
        return Misconfigured(f"{cause} Give {setting} the scope {content.get('needed', 'that it needs')}.")
    if error == "unknown_method" or (not error and (answer.status == 404 or 300 <= answer.status < 400)):
        return Misconfigured(f"{cause} Check api_base, which ends in /api.")
    if error in DOUBTFUL:
        return OutcomeUnknown(cause)
    if error in PASSING:
        return NotSent(cause)
    if error and answer.status < 500:
        return Declined(f"{cause} {FIXES.get(error, '')}".strip(), error)
    return answer.failure(cause)
