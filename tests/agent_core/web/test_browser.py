"""Real Chromium, on pages that the tests serve on loopback."""

import re
import socket
from contextlib import suppress

import psutil
import pytest
from PIL import Image

from agent_core.kits.web import check
from agent_core.settings import CoreSettings
from tests.standins.openai_server import API_KEY, call, say
from tests.standins.web_site import echo_socket, redirect, reply
from tests.support.mcp_client import call_tool
from tests.support.waiting import until

slow = pytest.mark.slow
FORM = """<title>Order</title><form method="post" action="{action}"><input name="item" aria-label="Item">
<select name="size" aria-label="Size"><option>Small<option>Large</select><button>Send</button></form>
<div style="height: 3000px"></div><script>onscroll = () => document.title = "Scrolled"</script>"""
# Each way out reports when it has ended, so the test need not guess how long to wait.
WAYS_OUT = """<link rel="dns-prefetch" href="CLOSED"><link rel="preconnect" href="CLOSED">
<link rel="prefetch" href="CLOSED/prefetch"><body><script>
const ended = (target, ...events) => new Promise(end => events.forEach(name => target["on" + name] = end));
const load = (tag, src) =>
  ended(document.body.appendChild(Object.assign(document.createElement(tag), {src})), "load", "error");
const script = code => URL.createObjectURL(new Blob([code], {type: "text/javascript"}));
const socket = "CLOSED".replace("http", "ws");
const peer = new RTCPeerConnection({iceServers: [{urls: "stun:127.0.0.1:UDP"},
  {urls: ["turn:127.0.0.1:UDP", "CLOSED".replace("http://", "turn:") + "?transport=tcp"],
   username: "a", credential: "b"}]});
peer.createDataChannel("a");
peer.setLocalDescription();
navigator.sendBeacon("CLOSED/beacon");
Promise.allSettled([
  load("img", "CLOSED/image"), load("script", "CLOSED/script"), load("iframe", "CLOSED/frame"),
  load("img", "MOVED"), fetch("CLOSED".replace("127.0.0.1", "localhost")),
  fetch("CLOSED".replace("http", "https")),
  ended(new WebSocket(socket), "close"), ended(new EventSource("CLOSED/events"), "error"),
  ended(new Worker(script(`fetch("CLOSED/worker").finally(() => postMessage(1))`)), "message"),
  ended(new Worker(script(`new WebSocket("${socket}").onclose = () => postMessage(1)`)), "message"),
  ended(new SharedWorker(script(`onconnect = event =>
    fetch("CLOSED/shared").finally(() => event.ports[0].postMessage(1))`)).port, "message"),
  (async () => new WebTransport("https://127.0.0.1:UDP").ready)(),
  ended(peer, "icecandidate", "icecandidateerror"),
]).then(() => fetch("DONE"));
</script><a href="CLOSED/popup" target="_blank">Popup</a>"""


class Tab:
    def __init__(self, user):
        self.user, self.page = user, ""

    def attempt(self, action, **arguments):
        outcome = call_tool(self.user, "browser", action=action, **{"page": self.page} | arguments)
        return outcome.is_error, outcome.content[0].text

    def do(self, action, **arguments):
        failed, self.text = self.attempt(action, **arguments)
        assert not failed, self.text
        self.page = re.match(r"page: (\w+)", self.text)[1]
        return self.text

    def refusal(self, action, **arguments):
        failed, text = self.attempt(action, **arguments)
        assert failed, text
        return text

    def ref(self, label):
        return re.search(rf'"{label}".*?\[ref=(\w+)\]', self.text)[1]

    def shows(self, words):
        return until(lambda: words in self.text or words in self.do("read"))


@pytest.fixture(scope="module")
def site(open_site, hosts):
    settings = {
        "egress.allow_private": hosts.allowed,
        "web.browser.enabled": True,
        "web.browser.max_contexts": 3,
    }
    with open_site(settings) as site:
        site.start(GATEWAY_ONLY="yes", **hosts.trust)
        site.owner = site.user(site.replicas[0])
        yield site


@pytest.fixture
def tab(site):
    return Tab(site.owner)


def descendants(replica):
    return psutil.Process(replica.process.pid).children(recursive=True)


def are_gone(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True


@slow
def test_a_form_is_filled_in_sent_and_photographed(site, tab, hosts):
    thanks = hosts.secure.serve(reply("<h1>Thank you</h1>"))
    action = hosts.secure.serve(reply(status=303, headers={"Location": thanks, "Set-Cookie": ["a=1", "b=2"]}))
    tab.do("navigate", url=hosts.secure.serve(reply(FORM.format(action=action))))
    tab.do("scroll")
    tab.shows("title: Scrolled")
    tab.do("type", ref=tab.ref("Size"), text="Large")
    assert "holds a secret" in tab.refusal("type", ref=tab.ref("Item"), text=API_KEY)
    assert "no element e999" in tab.refusal("click", ref="e999")
    assert "needs ref" in tab.refusal("click", ref="e1 >> css=a")
    tab.do("type", ref=tab.ref("Item"), text="thé\n")
    tab.shows('heading "Thank you"')
    assert [seen.body for seen in hosts.secure.requests(action)] == [b"item=th%C3%A9&size=Large"]
    assert hosts.secure.requests(thanks)[0].headers["Cookie"] == "a=1; b=2"
    [file] = site.home.rglob(tab.do("screenshot").split()[-1])
    with Image.open(file) as image:
        assert (image.format, image.size) == ("PNG", (1280, 800))


@slow
def test_a_page_has_no_way_to_a_private_address(tab, hosts):
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        moved, done = hosts.plain.serve(redirect(hosts.closed.url)), hosts.plain.serve(reply())
        names = {"CLOSED": hosts.closed.url, "MOVED": moved, "DONE": done, "UDP": str(udp.getsockname()[1])}
        page = re.sub("|".join(names), lambda name: names[name[0]], WAYS_OUT)
        assert "not loaded: " in tab.do("navigate", url=hosts.plain.serve(reply(page)))
        until(lambda: hosts.plain.requests(done))
        tab.do("click", ref=tab.ref("Popup"))
        tab.shows(f"url: {hosts.closed.url}/popup")
        for url in (hosts.closed.url, moved):
            assert "not a public address" in tab.refusal("navigate", url=url)
        assert hosts.closed.connections == 0
        with pytest.raises(BlockingIOError):
            udp.recv(1, socket.MSG_DONTWAIT)


@slow
def test_local_files_downloads_and_false_certificates_are_refused(tab, hosts, tmp_path):
    (file := tmp_path / "private.txt").write_text("For nobody")
    for url in (file.as_uri(), "chrome://version", f"view-source:{hosts.plain.url}"):
        assert "http://" in tab.refusal("navigate", url=url)
    tab.refusal("navigate", url=hosts.plain.serve(redirect(file.as_uri())))
    assert "valid certificate" in tab.refusal("navigate", url=hosts.forged.url)
    download = hosts.plain.serve(reply("a", headers={"Content-Disposition": "attachment"}))
    assert "Download" in tab.refusal("navigate", url=download)
    page = f'<iframe src="{file.as_uri()}"></iframe><a href="{file.as_uri()}">File</a>'
    tab.do("navigate", url=hosts.plain.serve(reply(page)))
    assert "For nobody" not in tab.do("click", ref=tab.ref("File"))


@slow
def test_a_page_can_talk_over_a_websocket_but_cannot_send_a_secret(tab, hosts):
    address, drop = hosts.secure.serve(echo_socket), hosts.secure.serve(reply())
    page = f"""<body><script>const socket = new WebSocket("{address.replace("http", "ws")}");
    socket.onopen = () => socket.send("hello");
    socket.onmessage = event => {{ document.body.append(event.data); socket.send("{API_KEY}") }};
    socket.onclose = () => fetch("{drop}", {{method: "POST", body: "{API_KEY}"}})
      .then(answer => document.body.append(", then " + answer.status))</script>"""
    tab.do("navigate", url=hosts.secure.serve(reply(page)))
    tab.shows("echo hello, then 502")
    assert hosts.secure.requests(address)[0].messages == ["hello"]
    assert not hosts.secure.requests(drop)


@slow
def test_contexts_are_apart_and_capped(site, tab, model, hosts):
    url = hosts.other.serve(reply("Hello", headers={"Set-Cookie": "who=me"}))
    tab.do("navigate", url=url)
    older = tab.page
    tab.do("navigate", url=url)
    assert "Navigate again" in tab.refusal("read", page=older)
    model.on("browse", call(("browser", {"action": "navigate", "url": url})), say("Done."))
    site.owner.ask("browse")
    second, third, fourth = (Tab(site.user(site.replicas[0])) for _ in range(3))
    assert "Navigate again" in second.refusal("read", page=tab.page)
    second.do("navigate", url=url)
    assert [seen.headers["Cookie"] for seen in hosts.other.requests(url)] == [None, "who=me", None, None]
    # The one who holds two gives one up. After that, each keeps its only one.
    third.do("navigate", url=url)
    assert "Navigate again" in tab.refusal("read")
    assert "as many pages" in fourth.refusal("navigate", url=url)


@slow
def test_chromium_has_none_of_the_gateways_environment_and_ends_with_a_killed_replica(site, tab, hosts):
    [replica], url = site.replicas, hosts.plain.serve(reply("Hello"))
    tab.do("navigate", url=url)
    [worker] = psutil.Process(replica.process.pid).children()
    [driver] = worker.children()
    [chromium] = driver.children()
    assert not any("GATEWAY_ONLY" in process.environ() for process in (worker, driver, chromium))
    processes = descendants(replica)
    worker.kill()
    until(lambda: are_gone(processes))
    assert "avigate again" in tab.refusal("read")
    tab.do("navigate", url=url)
    processes = descendants(replica)
    replica.kill()
    until(lambda: are_gone(processes))


@slow
def test_chromium_runs_only_while_a_page_is_in_use(deploy, hosts):
    settings = {"web.browser.enabled": True, "web.browser.idle_secs": 0.5}
    site = deploy(settings | {"egress.allow_private": hosts.allowed})
    replica = site.start()
    tab, url = Tab(site.user(replica)), hosts.plain.serve(reply("Hello"))
    assert not descendants(replica)
    tab.do("navigate", url=url)
    until(lambda: not descendants(replica))
    assert "Navigate again" in tab.refusal("read")


def test_a_missing_chromium_is_a_fault_only_while_the_browser_is_on(tmp_path):
    def faults(enabled):
        browser = {"enabled": enabled, "executable": str(tmp_path / "none")}
        return [fault.key for fault in check(CoreSettings(web={"browser": browser}), tmp_path)]

    assert faults(False) == []
    assert faults(True) in (["web.browser.executable"], ["web.browser.enabled"])
