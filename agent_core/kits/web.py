"""The skills that reach the web."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import structlog

from agent_core.config.faults import ConfigError, Fault
from agent_core.egress.client import Egress
from agent_core.kits.parts import Parts
from agent_core.media.convert import Converter
from agent_core.media.errors import Unusable
from agent_core.settings import CoreSettings
from agent_core.skills.protocol import Kit, SkillError, kit_of
from agent_core.web.browser.program import find_chromium
from agent_core.web.browser.skill import open_browser_skill
from agent_core.web.fetch import fetch_skill
from agent_core.web.request import request_skill
from agent_core.web.search import egress_for, engine_url, search_skill

NAMES = ("web_fetch", "http_request", "web_search", "browser")
MAX_PDF_CHARS = 500_000
log = structlog.get_logger()


def check(settings: CoreSettings, home: Path) -> list[Fault]:
    try:
        if settings.web.browser.enabled:
            find_chromium(settings.web.browser)
    except ConfigError as error:
        return list(error.faults)
    return []


@asynccontextmanager
async def open_kit(parts: Parts) -> AsyncIterator[Kit]:
    settings, services = parts.settings, parts.services
    holds_secret, pager = services.redact.holds_secret, parts.pager
    converter = Converter()

    async def read_pdf(data: bytes) -> str:
        try:
            return await converter.pdf(data, MAX_PDF_CHARS)
        except Unusable as error:
            raise SkillError(error.message) from None

    async with AsyncExitStack() as stack:
        egress = await stack.enter_async_context(Egress(settings.egress, holds_secret))
        skills = [fetch_skill(egress, read_pdf, pager), request_skill(egress, services.vault.bound, pager)]
        if engine := engine_url(settings.web):
            own = await stack.enter_async_context(Egress(egress_for(engine, settings.egress), holds_secret))
            skills.append(search_skill(own, engine, settings.web, services.redact))
        if faults := check(settings, parts.home):
            log.error("skill_left_out", source=faults[0].key, cause=faults[0].message)
        elif settings.web.browser.enabled:
            browser = open_browser_skill(settings.web.browser, egress, parts.workspaces.write_files, pager)
            skills.append(await stack.enter_async_context(browser))
        yield kit_of(*skills)
