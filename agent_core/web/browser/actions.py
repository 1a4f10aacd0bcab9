"""What each action does to a visit's page, and what the model is shown after it."""

import asyncio
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.async_api import Error, Locator, Page
from playwright.async_api import TimeoutError as StillWaiting

from agent_core.cuts import clip
from agent_core.egress.client import Egress
from agent_core.skills.protocol import SkillError
from agent_core.web.browser.chromium import VIEWPORT
from agent_core.web.browser.relay import FAILURE_HEADER
from agent_core.web.browser.steps import ACTION_SECS, GONE, START_SECS, Seen, Step, Visitor
from agent_core.web.browser.visits import Visit, Visits
from agent_core.web.settings import BrowserSettings

ELEMENT_MS = 5000
LOAD_MS = 2000
OUTLINE_MS, LARGE_OUTLINE_MS = 1500, 10_000
QUIET_SECS = 0.15
SETTLE_SECS = 2
MAX_URL_CHARS = 500
SHOWN_SCHEMES = ("http:", "https:", "blob:", "about:blank")


class Browser:
    def __init__(self, executable: Path, settings: BrowserSettings, egress: Egress) -> None:
        self._visits = Visits(executable, settings, egress)
        self._secs = egress.settings.timeout_secs + ACTION_SECS

    async def act(self, visitor: Visitor, step: Step) -> Seen:
        try:
            async with (
                asyncio.timeout(START_SECS + self._secs) as deadline,
                self._visits.use(visitor, may_open=step.action == "navigate") as visit,
            ):
                deadline.reschedule(min(deadline.when() or 0, asyncio.get_running_loop().time() + self._secs))
                await _do(visit, step)
                return await _look(visit, step)
        except TimeoutError:
            raise SkillError("The page did not answer in time, and was closed. Navigate again.") from None
        except SkillError:
            raise
        except Exception as error:
            # A page can crash its tab, and Playwright reports a dead driver with a bare Exception.
            raise SkillError(f"The browser failed: {_cause(error)}. Navigate again.") from error

    async def close(self) -> None:
        await self._visits.close()


async def _do(visit: Visit, step: Step) -> None:
    if step.action == "navigate":
        await _navigate(visit, step.url)
        return
    if step.page != visit.page_id or not visit.context.pages:
        raise SkillError(GONE)
    page = visit.context.pages[-1]
    with _refusals_as_skill_errors(step.action):
        if step.action == "click":
            await (await _element(page, step.ref)).click(timeout=ELEMENT_MS, no_wait_after=True)
        elif step.action == "type":
            await _type(await _element(page, step.ref), step.text)
        elif step.action == "scroll" and step.ref:
            await (await _element(page, step.ref)).scroll_into_view_if_needed(timeout=ELEMENT_MS)
        elif step.action == "scroll":
            await page.mouse.move(VIEWPORT["width"] / 2, VIEWPORT["height"] / 2)
            await page.mouse.wheel(0, VIEWPORT["height"] * (-0.9 if step.text == "up" else 0.9))


async def _navigate(visit: Visit, url: str) -> None:
    visit.page_id = None
    # A new tab, as the old one may have crashed or hung. Cookies stay with the context.
    for old in visit.context.pages:
        await old.close()
    page = await visit.context.new_page()
    visit.relay.take_failures()
    with _refusals_as_skill_errors("navigate"):
        response = await page.goto(url, wait_until="domcontentloaded", timeout=0)
    if response and FAILURE_HEADER in response.headers:
        raise SkillError(" ".join(visit.relay.take_failures()[-1:]))
    visit.page_id = secrets.token_hex(3)


async def _element(page: Page, ref: str) -> Locator:
    element = page.locator(f"aria-ref={ref}")
    if not await element.count():
        raise SkillError(f"The page has no element {ref} now. Read it again.")
    return element


async def _type(element: Locator, text: str) -> None:
    words = text.removesuffix("\n")
    if await element.evaluate("element => element.tagName === 'SELECT'", timeout=ELEMENT_MS):
        await element.select_option(label=words, timeout=ELEMENT_MS)
    else:
        await element.fill(words, timeout=ELEMENT_MS)
    if words != text:
        await element.press("Enter", timeout=ELEMENT_MS, no_wait_after=True)


async def _look(visit: Visit, step: Step) -> Seen:
    await visit.relay.settle(QUIET_SECS, SETTLE_SECS)
    # A popup takes the place of its opener until it closes.
    if not visit.context.pages:
        raise SkillError("The page closed itself. Navigate again.")
    page = visit.context.pages[-1]
    with suppress(StillWaiting):
        await page.wait_for_load_state(timeout=LOAD_MS)
    if not page.url.startswith(SHOWN_SCHEMES):
        raise SkillError("The page went somewhere that could not be loaded. Navigate again.")
    lines = [f"page: {visit.page_id}", f"url: {_brief(page.url)}"]
    lines.append(f"title: {clip(await page.title(), 200)}")
    lines += [f"not loaded: {failure}" for failure in visit.relay.take_failures()[:5]]
    if step.action == "screenshot":
        return Seen("\n".join(lines), await page.screenshot(type="png", timeout=0))
    return Seen("\n".join([*lines, await _outline(page)]))


def _brief(url: str) -> str:
    """A long address is one word, of which `clip` alone would leave nothing."""
    return url if len(url) <= MAX_URL_CHARS else clip(url.partition("?")[0], MAX_URL_CHARS, "") + "…"


async def _outline(page: Page) -> str:
    """It waits for frames that may never load until its time is up, and then leaves them out."""
    with suppress(StillWaiting):
        return await page.aria_snapshot(mode="ai", timeout=OUTLINE_MS)
    return await page.aria_snapshot(mode="ai", timeout=LARGE_OUTLINE_MS)


@contextmanager
def _refusals_as_skill_errors(action: str) -> Iterator[None]:
    try:
        yield
    except StillWaiting:
        raise SkillError(f"Could not {action}: the element is hidden, covered or disabled.") from None
    except Error as error:
        raise SkillError(f"Could not {action}: {_cause(error)}. Read the page, or navigate again.") from None


def _cause(error: Exception) -> str:
    return clip(str(error).partition("\n")[0].split(": ", 1)[-1], 200)
