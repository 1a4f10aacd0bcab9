"""The console in a real Chromium. Tests get it through the fixture `console`."""

import secrets
import shutil
from contextlib import contextmanager

from agent_core.config.secret_key import SecretKey
from agent_core.identity.console import SCOPES
from agent_core.identity.pairing import Pairing
from agent_core.identity.principals import Grant, Role
from agent_core.store.store import Store
from gateway.guards.console_cookie import cookie_name
from tests.support.deployment import run_async

# If any of it became markup, the page would hold an element of the class "injected".
HOSTILE = "<img class=injected src=x onerror=alert(1)><script>alert(2)</script>\"'&amp;"
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}
WAIT_MS = 30_000


def expect(subject):
    """Imported late, since the quick tests run without Playwright."""
    from playwright.sync_api import expect as expecting

    expecting.set_options(timeout=WAIT_MS)
    return expecting(subject)


@contextmanager
def launch():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "These tests need chromium on PATH."
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=["--no-proxy-server"]) as browser,
    ):
        yield browser


def new_session(site, principal, secs=3600):
    """As signing in does, without meeting the flood guard of a replica that many tests share."""

    async def create():
        store = Store(site.redis_url)
        try:
            pairing = Pairing(store, SecretKey(secrets.token_hex(32)))
            code = await pairing.open_for_console(Grant.of(principal, Role.OWNER, SCOPES))
            return (await pairing.sign_in(code, secs))[1]
        finally:
            await store.close()

    return run_async(create())


@contextmanager
def visit(browser, site, route=None, *, replica=None, principal=None, signed_in=True, **options):
    """Yields a page at `#/route`. A script's error, a breach of the policy or injected markup fails it.

    `principal` is a new owner unless named. The other options are a Playwright context's, like `viewport`.
    """
    url = (replica or site.replicas[0]).url
    if signed_in:
        halves = new_session(site, principal or f"operator-{secrets.token_hex(4)}")
        options["storage_state"] = {
            "origins": [{"origin": url, "localStorage": [{"name": "laneway.proof", "value": halves.proof}]}],
            "cookies": [{"name": cookie_name(halves.proof), "value": halves.cookie, "url": url}],
        }
    faults = []

    def on_message(message):
        # The browser also logs each refused request, which pages expect and show.
        if message.type == "error" and not message.text.startswith(("Failed to load resource", "WebSocket")):
            faults.append(message.text)

    with browser.new_context(**{"viewport": DESKTOP, "reduced_motion": "reduce"} | options) as context:
        context.set_default_timeout(WAIT_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack or error.message))
        page.on("console", on_message)
        page.goto(f"{url}/console" + (f"#/{route}" if route else ""))
        try:
            yield page
            assert page.locator(".injected").count() == 0
        finally:
            assert not faults, faults
