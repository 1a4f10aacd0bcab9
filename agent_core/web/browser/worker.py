"""The child program that drives Chromium and runs its relays. Its standard input is the link to the gateway.

A page can make Playwright read hundreds of megabytes at once, which must not happen in the gateway.
"""

import asyncio
import socket
import sys
from base64 import b64encode
from contextlib import suppress
from pathlib import Path

from agent_core.cuts import clip
from agent_core.egress.client import Egress
from agent_core.egress.settings import EgressSettings
from agent_core.skills.protocol import SkillBroken, SkillError
from agent_core.text import Json, well_formed
from agent_core.web.browser.actions import Browser
from agent_core.web.browser.link import Link
from agent_core.web.browser.steps import Step
from agent_core.web.settings import BrowserSettings

MAX_PAGE_CHARS = 1_000_000


async def main(executable: str, browser_settings: str, egress_settings: str) -> None:
    link = await Link.over(socket.socket(fileno=0))

    async def holds_secret(text: str) -> bool:
        """The secrets themselves stay in the gateway."""
        return bool(await link.ask(well_formed(text)))

    async def act(question: Json) -> Json:
        try:
            seen = await browser.act(tuple(question["visitor"]), Step(**question["step"]))
        except SkillBroken as error:
            return {"broken": well_formed(str(error))}
        except SkillError as error:
            return {"error": well_formed(str(error))}
        png = seen.png and b64encode(seen.png).decode()
        return {"text": well_formed(clip(seen.text, MAX_PAGE_CHARS, "\n[The rest was cut.]")), "png": png}

    async with Egress(EgressSettings.model_validate_json(egress_settings), holds_secret) as egress:
        browser = Browser(Path(executable), BrowserSettings.model_validate_json(browser_settings), egress)
        try:
            await link.serve(act)
        finally:
            await browser.close()


if __name__ == "__main__":
    # When memory runs out, Linux is to end the browser before the gateway.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    asyncio.run(main(*sys.argv[1:]))
