"""The official SDK and real Chromium, through a balancer with no stickiness."""

import asyncio
import shutil
from urllib.parse import urlencode

import httpx2
import pytest
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client

from tests.gateway.oauth.flow import PUBLIC_URL, Flow, attribute, pairing_code
from tests.standins.web_site import WebSite, redirect, reply
from tests.support.balancer import Balancer

pytestmark = pytest.mark.slow


class ThroughProxy(httpx2.AsyncHTTPTransport):
    """Stands in for DNS and the end of TLS: the Host stays the public one."""

    def __init__(self, balancer):
        super().__init__(verify=False)
        self._port = balancer.port

    async def handle_async_request(self, request):
        url = request.url
        if url.host != "127.0.0.1":
            assert str(url).startswith(f"{PUBLIC_URL}/")
            url = url.copy_with(scheme="http", host="127.0.0.1", port=self._port)
        inner = httpx2.Request(request.method, url, headers=request.headers, stream=request.stream)
        return await super().handle_async_request(inner)


@pytest.mark.parametrize("known_by", ["registration", "document"])
def test_the_sdk_signs_in_calls_a_tool_refreshes_and_signs_out(public, flow, model, known_by):
    code = public.cli("pair", "--for", "oauth", "--principal", flow.principal)["code"]
    url = None
    if known_by == "document":
        url = f"{public.publisher.url}/sdk.json"
        callbacks = ["http://127.0.0.1/cimd/callback"]
        document = {"client_id": url, "client_name": "By document", "redirect_uris": callbacks}
        public.publisher.serve(reply(document), "/sdk.json")

    def connect(**options):
        return httpx2.AsyncClient(transport=ThroughProxy(balancer), timeout=30, **options)

    async def be_the_person(start):
        async with connect(follow_redirects=True) as browser:
            page = await browser.get(start)
            form = {"decision": "allow", "code": code}
            await browser.post(page.url.join(attribute(page, "action")), data=form)

    async def run():
        auth = BrowserAuth(
            "By registration", client_metadata_url=url, http_client_factory=connect, open_url=be_the_person
        )
        account = auth.for_server(f"{PUBLIC_URL}/mcp")
        async with (
            connect(auth=auth) as http,
            Client(streamable_http_client(f"{PUBLIC_URL}/mcp", http_client=http)) as client,
        ):
            status = await client.call_tool("agent_chat", {"message": "/status"})
            assert f"{flow.principal} (member)" in status.content[0].text
            first, second = await account.get_tokens(), await account.refresh()
            assert first.refresh_token != second.refresh_token
            answer = await client.call_tool("agent_chat", {"message": "hello"})
            assert answer.structured_content["response"] == "echo: hello"
        assert [row["client"] for row in flow.listed()] == [f"By {known_by} (127.0.0.1)"]
        assert await account.delete_tokens(revoke=True)

    with Balancer(public.replicas) as balancer:
        asyncio.run(run())
    assert set(balancer.served) == set(public.replicas)
    assert flow.listed() == []


def test_the_consent_page_works_in_chromium(shared):
    from playwright.sync_api import expect, sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "Chromium is not installed"
    code = pairing_code(shared, "at-the-browser")
    with Balancer(shared.replicas) as balancer, WebSite() as client, sync_playwright() as playwright:
        welcome = client.serve(reply("<h1>Signed in</h1>")).replace("127.0.0.1", "localhost")
        callback = client.serve(redirect(welcome))
        flow = Flow(shared, redirect_uri=callback, name="<img src=x> Editor")
        address = f"{balancer.url}/oauth/authorize?{urlencode(flow.query())}"
        page = playwright.chromium.launch(executable_path=chromium).new_page()

        page.goto(client.serve(reply(f'<iframe src="{address}"></iframe>')))
        assert balancer.served
        assert page.frames[1].locator("form").count() == 0

        page.goto(address)
        expect(page.locator("dl")).to_contain_text("<img src=x> Editor")
        expect(page.locator("dl")).to_contain_text("127.0.0.1, a program on this device")
        expect(page.locator("dl")).to_have_css("border-top-style", "solid")
        page.get_by_role("button", name="Deny").click()
        page.wait_for_url(welcome)
        assert client.requests(callback)[-1].query["error"] == "access_denied"

        page.goto(address)
        page.get_by_label("Code").fill("123456")
        page.get_by_role("button", name="Allow").click()
        expect(page.get_by_role("alert")).to_contain_text("wrong, used or expired")
        page.get_by_label("Code").fill(code)
        page.keyboard.press("Enter")
        page.wait_for_url(welcome)

    seen = client.requests(callback)[-1]
    assert (seen.method, seen.headers["Referer"], seen.query["iss"]) == ("GET", None, balancer.url)
    assert flow.admitted(flow.trade(seen.query["code"]).json()["access_token"])
