"""Finds what the browser skill needs, without loading any of it."""

import shutil
from importlib.util import find_spec
from pathlib import Path

from agent_core.config.faults import ConfigError, Fault
from agent_core.web.settings import BrowserSettings

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def find_chromium(settings: BrowserSettings) -> Path:
    if not find_spec("playwright"):
        raise ConfigError(
            Fault(
                "web.browser.enabled", "The browser needs its extra. In the clone: pip install '.[browser]'."
            )
        )
    for name in [settings.executable] if settings.executable else NAMES:
        if found := shutil.which(Path(name).expanduser()):
            return Path(found).absolute()
    raise ConfigError(
        Fault(
            "web.browser.executable", "Chromium was not found. Install it, or give its program's path here."
        )
    )
