"""One Chromium that can reach nothing but the relays of its contexts."""

import asyncio
import os
import secrets
import shutil
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from tempfile import mkdtemp

from playwright.async_api import Browser, BrowserContext, Error, ViewportSize, async_playwright

from agent_core.skills.protocol import SkillBroken
from agent_core.web.browser.certificate import throwaway_tls
from agent_core.web.browser.steps import START_SECS

CLOSE_SECS = 5
VIEWPORT = ViewportSize(width=1280, height=800)
FLAGS = (
    # WebRTC would send UDP past the proxy. Chromium and its headless shell each have their own flag.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
    "--deny-permission-prompts",
    "--js-flags=--max-old-space-size=512",
)
# Chromium hands a mailto: link to these without asking.
DESKTOP_HELPERS = ("xdg-open", "xdg-email", "xdg-settings")


class Chromium:
    def __init__(self, executable: Path) -> None:
        self._executable = executable
        # The one name that resolves. No page can guess it, and so none can name loopback.
        self._relay_host = f"{secrets.token_hex(16)}.invalid"
        self._stack = AsyncExitStack()
        self._browser: Browser | None = None

    @property
    def running(self) -> bool:
        return bool(self._browser and self._browser.is_connected())

    async def start(self) -> None:
        await self.stop()
        try:
            async with asyncio.timeout(START_SECS):
                self.tls = await asyncio.to_thread(throwaway_tls)
                home = await asyncio.to_thread(_make_home)
                self._stack.push_async_callback(asyncio.to_thread, shutil.rmtree, home, ignore_errors=True)
                # Its driver ends Chromium when the pipe from this process closes, even by a kill.
                driver = self._stack.push_async_exit(async_playwright())
                playwright = await driver.start()
                self._browser = await playwright.chromium.launch(
                    executable_path=self._executable,
                    args=[*FLAGS, f"--host-resolver-rules=MAP {self._relay_host} 127.0.0.1, MAP * ~NOTFOUND"],
                    # What Chromium does on its own behalf goes to a proxy that does not resolve.
                    proxy={"server": "http://nowhere.invalid"},
                    env={"HOME": str(home), "PATH": f"{home}:/usr/bin:/bin", "LANG": "C.UTF-8"},
                    chromium_sandbox=os.geteuid() != 0,
                    handle_sigint=False,
                )
        except (Error, OSError) as error:
            await self.stop()
            raise SkillBroken(f"{type(error).__name__}: {error}"[:4000]) from None

    async def new_context(self, relay_port: int) -> BrowserContext:
        assert self._browser
        return await self._browser.new_context(
            proxy={"server": f"socks5://{self._relay_host}:{relay_port}", "bypass": "<-loopback>"},
            # It sees only the relay's certificate. The egress client checks the site's.
            ignore_https_errors=True,
            accept_downloads=False,
            service_workers="block",
            viewport=VIEWPORT,
        )

    async def stop(self) -> None:
        browser, self._browser = self._browser, None
        if browser:
            # Playwright reports a dead driver with a bare Exception.
            with suppress(Exception):
                await asyncio.wait_for(browser.close(), CLOSE_SECS)
        with suppress(Exception):
            await asyncio.wait_for(self._stack.aclose(), CLOSE_SECS)


def _make_home() -> Path:
    home = Path(mkdtemp(prefix="laneway-browser-"))
    for helper in DESKTOP_HELPERS:
        (home / helper).symlink_to("/usr/bin/false")
    return home
