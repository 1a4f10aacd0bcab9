"""The plan that flags describe. Each part is tried once, and a failure ends the command."""

import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import uvloop

from agent_core.errors import InvalidInput
from agent_core.providers.presets import PRESETS
from gateway.onboarding.choices import (
    LOCAL,
    ModelChoice,
    TelegramChoice,
    in_environment,
    key_variable,
    known_kind,
)
from gateway.onboarding.pasted import clean_address, clean_key, key_from_stream, key_from_variable
from gateway.onboarding.trials import try_model, try_telegram


@dataclass(frozen=True)
class Flags:
    provider: str | None = None
    model: str | None = None
    base_url: str | None = None
    key_env: str | None = None
    key_stdin: bool = False
    telegram_token_env: str | None = None
    telegram_owner: str | None = None
    telegram_api_base: str | None = None

    def check(self) -> None:
        if self.provider is None and replace(self, telegram_api_base=None) != Flags():
            raise InvalidInput("These flags go with --provider. Without any, the command asks.")
        if self.key_env and self.key_stdin:
            raise InvalidInput("Give --key-env or --key-stdin, and not both.")
        if self.provider and (self.telegram_owner or self.telegram_api_base) and not self.telegram_token_env:
            raise InvalidInput(
                "Telegram needs --telegram-token-env, the variable that holds the bot's token."
            )

    def tried_model(self, home: Path) -> ModelChoice:
        if (kind := known_kind(self.provider or "")) == LOCAL:
            if self.base_url or self.key_env or self.key_stdin:
                raise InvalidInput("A local model has no key or address. For a server, give its kind.")
            # The gateway may be started from another folder.
            is_file = self.model and os.path.exists(self.model)  # noqa: PTH110 - Path's raises for a long name
            return ModelChoice(LOCAL, str(Path(self.model or "").absolute()) if is_file else self.model)
        choice = self._server(kind)
        if PRESETS[kind].needs_key and not (choice.key or choice.base_url):
            raise InvalidInput(
                f"There is no key. Set {key_variable(kind)}, or give --key-env or --key-stdin."
            )
        choice = replace(choice, model=self.model or choice.model or PRESETS[kind].model)
        uvloop.run(try_model(choice, home))
        return choice

    def _server(self, kind: str) -> ModelChoice:
        # The usual variable's key is not sent to another address unasked.
        if not (self.base_url or self.key_env or self.key_stdin) and (found := in_environment(kind)):
            return replace(found[1], key=found[1].key and clean_key(found[1].key))
        address = self.base_url and clean_address(self.base_url)
        if self.key_stdin and (sys.stdin is None or sys.stdin.isatty()):
            raise InvalidInput("--key-stdin reads a pipe or a file. To type a key unseen, give no flags.")
        if self.key_stdin:
            key: str | None = key_from_stream(sys.stdin.buffer)
        else:
            key = self.key_env and key_from_variable(self.key_env)
        # Nor does a key go to the vendor while a variable names another server.
        found = None if address else in_environment(kind)
        return ModelChoice(kind, None, address or (found[1].base_url if found else None), key)

    def tried_telegram(self) -> tuple[TelegramChoice, str, bool] | None:
        """With the bot's username, and whether it has a webhook."""
        if not self.telegram_token_env:
            return None
        token = key_from_variable(self.telegram_token_env, "token")
        choice = TelegramChoice(token, self.telegram_owner, self.telegram_api_base)
        return choice, *uvloop.run(try_telegram(choice))
