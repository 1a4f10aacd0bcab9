"""The questions that make a plan. Each answer is tried at once, and asked for again if it fails."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol, TypeVar
from urllib.parse import urlsplit

import uvloop

from agent_core.errors import InvalidInput, LanewayError
from agent_core.providers.presets import PRESETS
from agent_core.providers.protocol import Failure
from gateway.onboarding.choices import LOCAL, OFFERS, ModelChoice, Offer, TelegramChoice, in_environment
from gateway.onboarding.pasted import clean_address, clean_key
from gateway.onboarding.trials import ModelFailed, served_models, telegram_settings, try_model, try_telegram

T = TypeVar("T")
MAX_LISTED = 12
KEY, MODEL, ADDRESS = "Enter another key", "Choose another model", "Enter another address"
AGAIN, START_OVER = "Try again", "Choose another provider"
LIKELIEST = {Failure.AUTH: KEY, Failure.QUOTA: KEY, Failure.UNKNOWN_MODEL: MODEL, Failure.BAD_REQUEST: MODEL}
IN_USE = "This bot has a webhook, so another program may be using it. `laneway serve` will take it over."


class Asker(Protocol):
    def say(self, text: str) -> None: ...
    def good(self, text: str) -> None: ...
    def bad(self, text: str) -> None: ...
    def choose(self, question: str, options: Sequence[str], default: int = 0) -> int: ...
    def text(self, question: str, default: str = "") -> str: ...
    def hidden(self, question: str) -> str: ...
    def confirm(self, question: str, *, default: bool) -> bool: ...


def ask_for_model(ask: Asker, home: Path) -> ModelChoice:
    while True:
        choice = _choose(ask)
        if choice.kind == LOCAL:
            return choice
        if working := _until_it_answers(ask, choice, home):
            return working


def _choose(ask: Asker) -> ModelChoice:
    found: dict[str, ModelChoice] = {}
    for offer in OFFERS:
        if (there := in_environment(offer.kind)) and there[1] not in found.values():
            source, choice = there
            where = f" at {urlsplit(choice.base_url).netloc.rpartition('@')[2]}" if choice.base_url else ""
            found[f"{offer.label}{where}, from {source}"] = choice
    number = ask.choose("Which model should answer?", [*found, *(offer.label for offer in OFFERS)])
    if number >= len(found):
        return _from_scratch(ask, OFFERS[number - len(found)])
    choice = [*found.values()][number]
    if key := choice.key:
        try:
            choice = replace(choice, key=clean_key(key))
        except InvalidInput as error:
            ask.bad(error.message)
            choice = _with_key(ask, choice)
    return _with_model(ask, choice)


def _from_scratch(ask: Asker, offer: Offer) -> ModelChoice:
    choice = ModelChoice(offer.kind)
    if offer.kind == LOCAL:
        return choice
    if offer.asks_address:
        choice = _with_address(ask, choice)
    if offer.keys_at:
        ask.say(f"Keys are made at {offer.keys_at}")
    return _with_model(ask, _with_key(ask, choice) if PRESETS[offer.kind].needs_key else choice)


def _with_address(ask: Asker, choice: ModelChoice) -> ModelChoice:
    usual = choice.base_url or (PRESETS[choice.kind].base_url if PRESETS[choice.kind].free else "")
    while not (typed := ask.text("The server's address", usual)):
        ask.bad("Give one such as http://127.0.0.1:8000/v1")
    return replace(choice, base_url=clean_address(typed))


def _with_key(ask: Asker, choice: ModelChoice) -> ModelChoice:
    def read() -> str | None:
        pasted = ask.hidden(f"API key (hidden{', or Enter for none' if choice.base_url else ''})")
        return None if choice.base_url and not pasted.strip() else clean_key(pasted)

    return replace(choice, key=_until_valid(ask, read))


def _with_model(ask: Asker, choice: ModelChoice) -> ModelChoice:
    served = uvloop.run(served_models(choice)) if choice.base_url else []
    if served:
        ask.say(f"It has {', '.join(served[:MAX_LISTED])}{' and more' * (len(served) > MAX_LISTED)}.")
    usual = choice.model or PRESETS[choice.kind].model
    return replace(choice, model=ask.text("Model", served[0] if served and usual not in served else usual))


def _until_it_answers(ask: Asker, choice: ModelChoice, home: Path) -> ModelChoice | None:
    changes = {KEY: _with_key, MODEL: _with_model, ADDRESS: _with_address}
    while True:
        ask.say("Trying it with one small call…")
        try:
            ask.good(f"{uvloop.run(try_model(choice, home))} answers.")
            return choice
        except LanewayError as error:
            ask.bad(error.message)
            likeliest = LIKELIEST.get(error.failure, AGAIN) if isinstance(error, ModelFailed) else ADDRESS
        options = [KEY, MODEL, *([ADDRESS] if choice.base_url else []), AGAIN, START_OVER]
        chosen = options[
            ask.choose("What now?", options, options.index(likeliest if likeliest in options else KEY))
        ]
        if chosen == START_OVER:
            return None
        if chosen in changes:
            choice = changes[chosen](ask, choice)


def ask_for_telegram(ask: Asker, api_base: str | None) -> tuple[TelegramChoice, str] | None:
    """With the bot's username."""
    if not ask.confirm("Add a Telegram bot?", default=False):
        return None
    ask.say("In Telegram, send /newbot to @BotFather and answer its two questions. It gives a token.")

    def read_token() -> tuple[TelegramChoice, str] | None:
        if not (pasted := ask.hidden("Bot token (hidden, or Enter to skip)")).strip():
            return None
        choice = TelegramChoice(clean_key(pasted, "token"), api_base=api_base)
        username, has_webhook = uvloop.run(try_telegram(choice))
        ask.good(f"That is @{username}.")
        if has_webhook and not ask.confirm(f"{IN_USE} Use it?", default=False):
            raise InvalidInput("Make another bot with /newbot.")
        return choice, username

    if (bot := _until_valid(ask, read_token)) is None:
        return None
    ask.say("The bot answers only people you admit. Without your id, it gives you a code to approve later.")

    def read_owner() -> TelegramChoice:
        choice = replace(bot[0], owner=ask.text("Your numeric Telegram id (or Enter to skip)") or None)
        telegram_settings(choice)
        return choice

    return _until_valid(ask, read_owner), bot[1]


def _until_valid(ask: Asker, read: Callable[[], T]) -> T:
    while True:
        try:
            return read()
        except LanewayError as error:
            ask.bad(error.message)
