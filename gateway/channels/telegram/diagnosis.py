"""Whether Telegram sends its updates where this config expects them."""

import time
from urllib.parse import urlsplit

from agent_core.text import Json
from gateway.findings import Finding

RECENT_SECS = 3600
PORTS = (None, 80, 88, 443, 8443)


def judge_polling(hook: Json) -> list[Finding]:
    if hook["url"]:
        detail = f"It polls, but the bot has a webhook at {_host(hook)}, which `laneway serve` will remove."
        return [Finding("warn", detail, "If another program uses this bot, make a second with @BotFather.")]
    return [Finding("ok", f"It polls, and needs no public address.{_waiting(hook)}")]


def judge_webhook(hook: Json, expected: str | None) -> list[Finding]:
    if expected and urlsplit(expected).port not in PORTS:
        fix = "Change the port of gateway.public_url."
        return [Finding("fail", "Telegram calls only the ports 443, 80, 88 and 8443.", fix)]
    if not (hook["url"] or expected):
        fix = 'Set gateway.public_url, run `laneway serve --tunnel cloudflared`, or set mode = "polling".'
        return [Finding("fail", "Telegram has no webhook for it, and there is no public address.", fix)]
    if not hook["url"]:
        detail = f"Its webhook is not registered yet.{_waiting(hook)}"
        return [Finding("warn", detail, f"Run `laneway serve`, which registers {expected}.")]
    if expected and hook["url"] != expected:
        fix = "Restart `laneway serve`, which registers it. If another program uses this bot, stop that one."
        return [Finding("fail", f"Its webhook is at {_host(hook)}, and should be {expected}.", fix)]
    registered = Finding("ok", f"Its webhook is registered at {expected}.{_waiting(hook)}")
    if not expected:
        detail = f"Its webhook is at {_host(hook)}, and there is no public address to compare that with."
        registered = Finding("warn", detail, "Set gateway.public_url, or run `laneway serve --tunnel`.")
    return [registered, *_last_error(hook)]


def _last_error(hook: Json) -> list[Finding]:
    secs_ago = max(0, round(time.time() - hook.get("last_error_date", 0)))
    if secs_ago > RECENT_SECS:
        return []
    detail = f"Telegram's call failed {secs_ago} s ago: {hook.get('last_error_message')}."
    if not hook["pending_update_count"]:
        return [Finding("ok", f"{detail} It has delivered everything since.")]
    fix = "See that the gateway runs, and that this address reaches it by HTTPS. A restart sends the secret."
    return [Finding("fail", detail + _waiting(hook), fix)]


def _waiting(hook: Json) -> str:
    count = hook["pending_update_count"]
    return f" Updates waiting at Telegram: {count}." if count else ""


def _host(hook: Json) -> str:
    """Other programs put their secret in the path."""
    return urlsplit(hook["url"]).hostname or "another address"
