"""The skill web_fetch."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Annotated

from pydantic import Field

from agent_core.children.parser import DEADLINE_SECS, Parser
from agent_core.egress.client import Egress, Request, Response
from agent_core.paging import Pager
from agent_core.skills.function import FunctionSkill
from agent_core.skills.protocol import Skill, SkillError
from agent_core.web import extractor
from agent_core.web.answers import HTML, egress_errors_as_skill_errors, is_text, text_of

ACCEPT = {"Accept": "text/markdown, text/html;q=0.9, */*;q=0.8"}
NO_TEXT = "This page has no readable text. Its scripts may have to run, which needs a browser."


def fetch_skill(egress: Egress, read_pdf: Callable[[bytes], Awaitable[str]], pager: Pager) -> Skill:
    parser = Parser(extractor.__file__, extractor.MEMORY_BYTES)

    async def read(response: Response) -> str:
        if response.media_type in HTML:
            ended = await parser.run(text_of(response).encode(), str(response.url))
            if ended.returncode:
                raise SkillError("This page is too complex to read.")
            return ended.stdout.decode() or NO_TEXT
        if response.media_type == "application/pdf":
            return await read_pdf(response.body)
        if not is_text(response):
            raise SkillError(f"This is {len(response.body)} bytes that are not text, HTML or a PDF.")
        return text_of(response) or "The answer is empty."

    async def web_fetch(url: str, part: Annotated[int, Field(ge=1)] = 1) -> str:
        """Read a web page, PDF, or text or JSON file. A long one comes in parts."""
        with egress_errors_as_skill_errors():
            response = await egress.send(Request(url, headers=ACCEPT))
        if response.status >= 300:
            raise SkillError(f"{response.url.host_port_subcomponent} answered with status {response.status}.")
        try:
            text = await asyncio.wait_for(read(response), DEADLINE_SECS)
        except TimeoutError:
            raise SkillError("This page took too long to read.") from None
        return await pager.part(text, part)

    timeout_secs = egress.settings.timeout_secs + DEADLINE_SECS + 10
    return FunctionSkill(web_fetch, "read", "web_fetch", untrusted=True, timeout_secs=timeout_secs)
