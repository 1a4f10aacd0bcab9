"""What the checks share."""

from dataclasses import dataclass
from pathlib import Path

import aiohttp

from agent_core.safety.redaction import Redactor
from agent_core.services import Services
from agent_core.text import Json
from gateway.findings import Finding
from gateway.settings import Settings

FAULTY = Finding("skip", "Not checked, since its settings have a fault.")
SEALED = Finding("skip", "Not checked, since its secret is in a store that cannot be read.")


@dataclass(frozen=True)
class Patient:
    """`services` is None if the store is new or away. `tunnel_url` is that of a running replica."""

    settings: Settings
    left_out: set[str]
    home: Path
    config_file: Path
    services: Services | None
    replicas: list[Json]
    tunnel_url: str | None
    http: aiohttp.ClientSession
    redact: Redactor

    @property
    def public_url(self) -> str | None:
        return self.tunnel_url or str(self.settings.gateway.public_url or "").rstrip("/") or None
