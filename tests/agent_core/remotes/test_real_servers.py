"""Servers made with the official SDKs: TypeScript's server-everything, and Python's for the 2026 revision."""

import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.agent_core.remotes.calling import data_from, offered, reaches, server, use
from tests.support.deployment import ROOT
from tests.support.mcp_client import call_tool
from tests.support.npm import npm_command
from tests.support.waiting import free_port, until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]
SDK_SERVER = str(ROOT / "tests/standins/mcp_sdk_server.py")
# server-everything has no option for it, and would listen on every interface.
ON_LOOPBACK = (
    "data:text/javascript,import {Server} from 'node:net'; const {listen} = Server.prototype;"
    "Server.prototype.listen = function (port, then) { return listen.call(this, port, '127.0.0.1', then) }"
)


@pytest.fixture(scope="module")
def site(open_site):
    node, everything = npm_command("everything")
    ports = free_port(), free_port()
    settings = {
        **server("piped", command=node, args=[everything, "stdio"], serve=True),
        **server("hosted", url=f"http://127.0.0.1:{ports[0]}/mcp", serve=True),
        **server("new-piped", command=sys.executable, args=[SDK_SERVER]),
        **server("new-hosted", url=f"http://127.0.0.1:{ports[1]}/mcp"),
        "skills.max_schemas": 100,
    }
    with ExitStack() as stack:

        def host(*command, **variables):
            quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
            process = stack.enter_context(subprocess.Popen(command, env=variables, **quiet))
            stack.callback(process.kill)
            return process

        def host_everything():
            process = host(node, "--import", ON_LOOPBACK, everything, "streamableHttp", PORT=str(ports[0]))
            until(lambda: listens(ports[0]), 60)
            return process

        host(sys.executable, SDK_SERVER, str(ports[1]))
        hosted = host_everything()
        until(lambda: listens(ports[1]), 60)
        site = stack.enter_context(open_site(settings))
        site.hosted, site.host_everything = hosted, host_everything
        for replica in site.start_several(2):
            for name in ("piped", "hosted", "new-piped", "new-hosted"):
                reaches(replica, name, "ok")
        yield site


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.parametrize("name", ["piped", "hosted"])
def test_the_agent_uses_server_everything_on_both_replicas(site, model, name):
    owners = [site.user(replica) for replica in site.replicas]
    assert offered(model, owners[0]) == offered(model, owners[1])
    for owner in owners:
        assert use(model, owner, f"{name}__echo", message="héllo") == "Echo: héllo"
        assert use(model, owner, f"{name}__get-sum", a=2, b=3) == "The sum of 2 and 3 is 5."
        assert use(model, owner, f"{name}__get-sum", a="two", b=3).startswith("Error: ")
        assert "temperature" in data_from(model, owner, f"{name}__get-structured-content", location="Chicago")
        assert "image/png" in use(model, owner, f"{name}__get-tiny-image")
        assert "demo://" in use(model, owner, f"{name}__get-resource-links", count=2)
        assert "LANEWAY" not in use(model, owner, f"{name}__get-env")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_its_tools_are_served_on(site, model, mode):
    owner = site.user(site.replicas[1])
    weather = call_tool(owner, "hosted__get-structured-content", mode, location="Chicago")
    assert weather.structured_content.keys() == {"temperature", "conditions", "humidity"}
    assert "image" in [block.type for block in call_tool(owner, "piped__get-tiny-image", mode).content]


def test_it_is_found_again_after_a_restart(site, model):
    noticed, unaware = (site.user(replica) for replica in site.replicas)
    site.hosted.kill()
    site.hosted.wait()
    assert "No connection could be made" in use(model, noticed, "hosted__echo", message="hi")
    site.host_everything()
    for owner in (noticed, unaware):
        assert use(model, owner, "hosted__echo", message="hi") == "Echo: hi"


@pytest.mark.parametrize("name", ["new-piped", "new-hosted"])
def test_a_server_of_the_2026_revision_is_called_and_its_changes_are_followed(site, model, name):
    owner = site.user(site.replicas[0])
    assert use(model, owner, f"{name}__revision", region="west") == "2026-07-28 in west"
    use(model, owner, f"{name}__grow")
    until(lambda: f"{name}__grown" in offered(model, owner))


def test_a_tool_that_asks_for_an_invalid_header_is_set_aside_with_a_note(site):
    notes = {each["server"]: each["notes"] for each in site.replicas[0].log("mcp_tools_left_out")}
    assert notes["new-hosted"] == [
        "new-hosted__misrouted is set aside: an x-mcp-header in its schema is not valid."
    ]


def test_the_commonest_mistakes_in_a_servers_settings_are_named(site, deploy):
    node, _ = npm_command("everything")
    mistaken = deploy(
        server("lost", command=node, args=["server.js"]) | server("astray", url=site.replicas[0].url)
    )
    lost, astray = (each["error"] for each in mistaken.cli("mcp", "list"))
    assert ("Cannot find module" in lost, "set cwd" in lost) == (True, True)
    assert "often ends in /mcp" in astray
