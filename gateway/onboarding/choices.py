"""The models that one can start with, and those that the environment already describes."""

import os
from contextlib import suppress
from dataclasses import dataclass, field

from agent_core.config.references import PREFIX
from agent_core.errors import InvalidInput
from agent_core.providers.environment import VARIABLES, ollama_url
from agent_core.providers.presets import KINDS, PRESETS

# Not a kind: the model that `laneway serve --local-model` runs.
LOCAL = "local"


@dataclass(frozen=True)
class Offer:
    label: str
    kind: str
    keys_at: str | None = None
    asks_address: bool = False


OFFERS = [
    Offer("OpenAI", "openai", "https://platform.openai.com/api-keys"),
    Offer("Anthropic", "anthropic", "https://platform.claude.com"),
    Offer("Google Gemini", "gemini", "https://aistudio.google.com/apikey"),
    Offer("OpenRouter", "openrouter", "https://openrouter.ai/keys"),
    Offer("Groq", "groq", "https://console.groq.com/keys"),
    Offer("Mistral", "mistral", "https://console.mistral.ai"),
    Offer("DeepSeek", "deepseek", "https://platform.deepseek.com"),
    Offer("xAI", "xai", "https://console.x.ai"),
    Offer("Ollama", "ollama", asks_address=True),
    Offer("Another server with OpenAI's API, such as vLLM or LM Studio", "openai", asks_address=True),
    Offer("A model on this machine, with no key (a download of 2.1 GB)", LOCAL),
]


@dataclass(frozen=True)
class ModelChoice:
    """For LOCAL, `model` is what --local-model takes."""

    kind: str
    model: str | None = None
    base_url: str | None = None
    key: str | None = field(default=None, repr=False)

    def table(self, api_key: str | None) -> dict[str, str]:
        values = {"kind": self.kind, "base_url": self.base_url, "api_key": api_key, "model": self.model}
        return {name: value for name, value in values.items() if value}


@dataclass(frozen=True)
class TelegramChoice:
    token: str = field(repr=False)
    owner: str | None = None
    api_base: str | None = None


@dataclass(frozen=True)
class Plan:
    model: ModelChoice
    telegram: TelegramChoice | None = None


def known_kind(typed: str) -> str:
    """By its proper name, whichever spelling was typed."""
    if (kind := typed.strip().lower()) == LOCAL:
        return kind
    if kind not in PRESETS:
        raise InvalidInput(f"--provider takes one of: {', '.join([*KINDS, LOCAL])}.")
    return next(name for name, preset in KINDS.items() if preset is PRESETS[kind])


def key_variable(kind: str) -> str:
    return f"{kind.partition('-')[0].upper()}_API_KEY"


def in_environment(kind: str) -> tuple[str, ModelChoice] | None:
    """The variable, and what it describes. A key stays with the address that is set beside it."""
    model = _variable("LANEWAY_MODEL")
    if kind == "ollama" and (host := _variable("OLLAMA_HOST")):
        with suppress(ValueError):
            return "OLLAMA_HOST", ModelChoice(kind, model, ollama_url(host))
    source = key_variable(kind)
    address_variable = VARIABLES.get(source, (kind, None))[1]
    key, address = _variable(source), address_variable and _variable(address_variable)
    if key and not key.startswith(PREFIX):
        return source, ModelChoice(kind, model, address, key)
    return (
        (str(address_variable), ModelChoice(kind, model, address)) if address and kind == "openai" else None
    )


def _variable(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None
