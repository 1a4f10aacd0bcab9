"""One small call to a model. It needs no store, and so is in no ledger."""

import asyncio
import re
import secrets
import time
from pathlib import Path

import aiohttp
import orjson

from agent_core.config.secret_key import SecretKey
from agent_core.models.inspection import GREETING
from agent_core.models.model import Model, Route, Workshop
from agent_core.providers.protocol import Failure, ProviderError
from agent_core.providers.settings import ProviderSettings
from agent_core.safety.redaction import Redactor
from agent_core.telemetry.metrics import Metrics
from agent_core.text import shorten
from gateway.doctor.patient import SEALED, Patient
from gateway.findings import Finding

FIXES = {
    Failure.UNREACHABLE: "Check {table}.base_url, and that the server is running.",
    Failure.AUTH: "Put a valid key in {key}. `laneway onboard` checks and stores one.",
    Failure.QUOTA: "Add credit to that account, or use another key.",
    Failure.UNKNOWN_MODEL: "Correct {table}.model or {table}.base_url.",
    Failure.OUTPUT_LIMIT: "Raise {table}.max_tokens.",
    Failure.RATE_LIMIT: "Try again in a minute. If it lasts, add a key or an agent.fallback.",
    Failure.RETRY: "Try again in a minute. If it lasts, check {table}.base_url.",
}
USUAL_FIX = "Compare {table}.kind, its model and its other settings with what the server said."
QUOTED_MESSAGE = re.compile(r'"message": ?("(?:[^"\\]|\\.)*")')


def model_of(name: str, settings: ProviderSettings, home: Path, http: aiohttp.ClientSession) -> Model:
    # The secret key only names cool-downs, and none is kept here.
    return Model(name, settings, Workshop(home, http, SecretKey(secrets.token_hex(32)), Metrics()))


async def greet(model: Model, route: Route, secs: float) -> float:
    """The seconds that an answer took. Raises ProviderError."""
    began = time.monotonic()
    try:
        async with asyncio.timeout(secs):
            await model.attempt(route, GREETING, lambda _: None)
    except TimeoutError:
        raise ProviderError(Failure.UNREACHABLE, f"No answer in {secs:g} seconds.") from None
    return time.monotonic() - began


def in_words(error: ProviderError, redact: Redactor) -> str:
    """Our sentence, and the server's own without the JSON around it."""
    detail = redact(error.detail)
    if (quoted := QUOTED_MESSAGE.search(detail)) and detail.startswith("HTTP "):
        try:
            detail = f"{detail.partition(':')[0]}: {orjson.loads(quoted[1])}"
        except orjson.JSONDecodeError:
            detail = f"{detail.partition(':')[0]}: {quoted[1]}"
    return f"{error.message} ({shorten(' '.join(redact(detail).split()), 300)})"


async def check_provider(
    patient: Patient, name: str, settings: ProviderSettings, secs: float
) -> list[Finding]:
    if settings.awaits_secrets():
        return [SEALED]
    patient.redact.add(settings.secrets())
    model = model_of(name, settings, patient.home, patient.http)
    chosen = None if patient.settings.providers else patient.settings.choose_provider()
    is_live = any(patient.settings.source_of(("providers", name, key)) == "live" for key, _ in settings)
    places = {"table": f"providers.{name}", "key": chosen.source if chosen else f"providers.{name}.api_key"}

    async def attempt(route: Route) -> Finding:
        which = f"Key {route.number}: " if len(model.routes) > 1 else ""
        try:
            return Finding("ok", f"{which}{model.name} answered in {await greet(model, route, secs):.1f} s.")
        except ProviderError as error:
            fix = FIXES.get(error.failure, USUAL_FIX).format(**places)
            if (
                chosen
                and error.failure is not Failure.AUTH
                and "{table}" in FIXES.get(error.failure, USUAL_FIX)
            ):
                fix = f"It comes from {chosen.source}. Check that, its address's variable, and LANEWAY_MODEL."
            fix += " Some of its values are live, and change with `laneway config set`." * is_live
            detail = which + in_words(error, patient.redact)
            return Finding("warn" if error.failure is Failure.RATE_LIMIT else "fail", detail, fix)

    return await asyncio.gather(*map(attempt, model.routes))
