"""One configured provider: its model, its price, and an adapter for each of its keys."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import aiohttp

from agent_core.config.faults import Fault
from agent_core.config.secret_key import SecretKey
from agent_core.models.ledger import row_of
from agent_core.models.prices import Pricing
from agent_core.models.refusals import PriceUnknown
from agent_core.providers.kinds import build_provider, plugged_in_provider
from agent_core.providers.presets import PRESETS, Preset
from agent_core.providers.protocol import Failure, ModelRequest, Provider, ProviderError
from agent_core.providers.settings import ProviderSettings
from agent_core.providers.window import Window
from agent_core.sessions.transcript import ModelStep
from agent_core.store.keys import address
from agent_core.telemetry.metrics import Metrics
from agent_core.telemetry.traces import span


@dataclass(frozen=True, eq=False)
class Route:
    """A model by one key. Its `id` is the same on every replica, and tells nothing of the key."""

    id: str
    number: int
    adapter: Provider


@dataclass(frozen=True)
class Workshop:
    """What it takes to build a model."""

    home: Path
    http: aiohttp.ClientSession
    secret_key: SecretKey
    metrics: Metrics


def preset_of(provider_name: str, settings: ProviderSettings, home: Path) -> Preset | None:
    """A plugin's provider has none, even if it has a preset's name."""
    return None if plugged_in_provider(provider_name, settings, home) else PRESETS[settings.kind]


async def unpriced(providers: Mapping[str, ProviderSettings], home: Path) -> list[Fault]:
    """Under a cap on money, every call of these would be refused."""
    return [
        Fault(f"providers.{name}.price", PriceUnknown(name).detail)
        for name, each in providers.items()
        if await Pricing(each, preset_of(name, each, home), each.model_name).rates() is None
    ]


class Model:
    def __init__(self, provider_name: str, settings: ProviderSettings, workshop: Workshop) -> None:
        self.preset = preset_of(provider_name, settings, workshop.home)
        self.provider_name = provider_name
        self.name = settings.model_name if self.preset else settings.model or settings.kind
        self.settings = settings
        self.takes_photos = settings.vision
        self.window = Window(settings.window_tokens, settings.max_tokens)
        self.pricing = Pricing(settings, self.preset, self.name)
        self.row = row_of(provider_name, self.name)
        self.routes = [
            Route(
                workshop.secret_key.sign("route", self._identity(each))[:24],
                number,
                build_provider(provider_name, each, workshop.home, workshop.http),
            )
            for number, each in enumerate(settings.for_each_key(), 1)
        ]
        self._metrics = workshop.metrics

    def __str__(self) -> str:
        return f"{self.name} ({self.provider_name})"

    async def attempt(self, route: Route, request: ModelRequest, on_text: Callable[[str], None]) -> ModelStep:
        began = time.monotonic()
        outcome = "cancelled"
        try:
            with span("model", provider=self.provider_name, model=self.name) as calling:
                step = await route.adapter.complete(request, on_text)
                calling.note(**step.get("usage", {}))
            outcome = "ok"
        except ProviderError as error:
            outcome = error.failure
            if error.failure is Failure.OVERFLOW:
                self.window.learn_from(error.detail)
            raise
        except Exception as error:
            if self.preset:
                raise
            # A plugin lets its client's own errors through, and the next model must still be asked.
            outcome = Failure.RETRY
            failed = ProviderError(Failure.RETRY, f"{type(error).__name__}: {error}")
            failed.may_be_billed = True
            raise failed from error
        finally:
            self._metrics.model_calls.labels(self.provider_name, outcome).inc()
            self._metrics.model_seconds.labels(self.provider_name).observe(time.monotonic() - began)
        step["provider"] = self.provider_name
        step.setdefault("model", self.name)
        return step

    def _identity(self, settings: ProviderSettings) -> str:
        key = settings.api_key.get_secret_value() if settings.api_key else ""
        return address(settings.kind, str(settings.base_url), self.name, key)
