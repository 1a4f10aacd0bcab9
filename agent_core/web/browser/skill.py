"""The skill browser."""

import hashlib
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from agent_core.egress.client import Egress
from agent_core.egress.urls import parse_url
from agent_core.paging import Pager
from agent_core.skills.function import FunctionSkill
from agent_core.skills.protocol import Skill, SkillContext, SkillError
from agent_core.web.answers import egress_errors_as_skill_errors
from agent_core.web.browser.process import BrowserProcess
from agent_core.web.browser.steps import Action, Step
from agent_core.web.settings import BrowserSettings

# Takes the principal, a folder in its workspace, and files by name.
SaveFiles = Callable[[str, str, dict[str, bytes]], Awaitable[object]]
SCREENSHOTS = "screenshots"
REF = re.compile(r"(f[0-9]{1,6})?e[0-9]{1,9}")
SAVE_SECS = 60


@asynccontextmanager
async def open_browser_skill(
    settings: BrowserSettings, egress: Egress, save: SaveFiles, pager: Pager
) -> AsyncIterator[Skill]:
    process = BrowserProcess(settings, egress)

    async def browser(
        action: Action,
        context: SkillContext,
        url: str = "",
        page: str = "",
        ref: str = "",
        text: str = "",
        part: Annotated[int, Field(ge=1)] = 1,
    ) -> str:
        """Use a real browser. navigate takes url and gives the page id that other actions need. \
click and type take an element's ref; a final newline in text presses Enter. \
scroll goes to a ref, or down, or with text "up" up. read takes part."""
        step = await _checked(Step(action, url, page, ref, text), egress)
        try:
            seen = await process.act((context.principal, context.conversation), step)
        except SkillError as error:
            # The page may have sent a form before it failed.
            raise error.doubting(action in ("click", "type")) from None
        if seen.png is None:
            return await pager.part(seen.text, part if action == "read" else 1)
        name = f"{hashlib.sha256(seen.png).hexdigest()[:12]}.png"
        await save(context.principal, SCREENSHOTS, {name: seen.png})
        return f"{seen.text}\nsaved in the workspace as {SCREENSHOTS}/{name}"

    try:
        yield FunctionSkill(
            browser, "external", "browser", untrusted=True, timeout_secs=process.longest_secs + SAVE_SECS
        )
    finally:
        await process.close()


async def _checked(step: Step, egress: Egress) -> Step:
    with egress_errors_as_skill_errors():
        # A page's script could send on what it is given in a form that the relay would not know.
        await egress.refuse_secrets(step.url, step.text)
        if step.action == "navigate":
            return replace(step, url=str(parse_url(step.url)))
    if not step.page:
        raise SkillError(f"{step.action} needs page, the id that navigate gives.")
    if (step.ref or step.action in ("click", "type")) and not REF.fullmatch(step.ref):
        raise SkillError(f"{step.action} needs ref, such as e5 for the element marked [ref=e5].")
    return step
