"""The provider that the usual environment variables describe."""

import os
from urllib.parse import urlsplit

from pydantic import ValidationError

from agent_core.config.faults import ConfigError, Fault, explain
from agent_core.providers.presets import OLLAMA_PORT
from agent_core.providers.settings import ChosenProvider, ProviderSettings

HOW_TO_SET_UP = (
    "No model is set up. Run `laneway onboard`. "
    "Or set OPENAI_API_KEY (with OPENAI_BASE_URL for a compatible server), "
    "OPENROUTER_API_KEY, ANTHROPIC_API_KEY, GEMINI_API_KEY or OLLAMA_HOST, or add [providers.main] to "
    "config.toml, and start Laneway again. With no key at all, run `laneway serve --local-model`."
)
# The first that is set counts. Each has its kind, and the variable for an address that its SDK reads.
VARIABLES = {
    "OPENAI_API_KEY": ("openai", "OPENAI_BASE_URL"),
    "OPENROUTER_API_KEY": ("openrouter", None),
    "ANTHROPIC_API_KEY": ("anthropic", "ANTHROPIC_BASE_URL"),
    "GEMINI_API_KEY": ("gemini", "GOOGLE_GEMINI_BASE_URL"),
    "OLLAMA_HOST": ("ollama", None),
    "OPENAI_BASE_URL": ("openai", "OPENAI_BASE_URL"),
}


def provider_from_environment() -> ChosenProvider | None:
    def variable(name: str) -> str | None:
        return os.environ.get(name, "").strip() or None

    for source, (kind, address) in VARIABLES.items():
        if not (value := variable(source)):
            continue
        # A key that other tools use must not take conversations away from a server of one's own.
        if kind in ("anthropic", "gemini") and variable("OPENAI_BASE_URL"):
            continue
        base_url = address and variable(address)
        try:
            values = {
                "kind": kind,
                "base_url": ollama_url(value) if kind == "ollama" else base_url,
                "api_key": value if source.endswith("_KEY") else None,
                "model": variable("LANEWAY_MODEL"),
            }
            settings = ProviderSettings.model_validate({key: text for key, text in values.items() if text})
        except ValidationError as error:
            fault = explain(error, ProviderSettings).faults[0]
            culprit = address if address and fault.key == "base_url" else source
            raise ConfigError(Fault(culprit, fault.message)) from None
        except ValueError:
            raise ConfigError(Fault(source, f"It should look like 127.0.0.1:{OLLAMA_PORT}.")) from None
        return ChosenProvider(kind, settings, source)
    return None


def ollama_url(host: str) -> str:
    """OLLAMA_HOST is often a bare host, or the address that Ollama binds."""
    bare = "://" not in host
    parts = urlsplit(f"http://{host}" if bare else host)
    netloc = f"{parts.netloc}:{OLLAMA_PORT}" if bare and parts.port is None else parts.netloc
    if parts.hostname in (None, "0.0.0.0"):
        netloc = f"127.0.0.1:{netloc.partition(':')[2] or OLLAMA_PORT}"
    return f"{parts.scheme}://{netloc}{parts.path.rstrip('/').removesuffix('/v1')}/v1"
