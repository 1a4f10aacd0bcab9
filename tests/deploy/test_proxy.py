"""The shipped Caddyfile in a real Caddy, in front of two replicas."""

import json
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from threading import Event

import httpx2
import pytest
import websockets.sync.client

from tests.deploy.programs import program, run, running
from tests.deploy.shipped import DEPLOY, rewritten
from tests.standins.openai_server import Pause, say
from tests.support.deployment import User
from tests.support.waiting import free_port, until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(300)]
METRICS_TOKEN = "metrics-token-0123456789"
# Caddy then signs its own certificate, and touches neither an outside host nor the system's trust store.
LOCAL_ONLY = (
    "admin off\nlocal_certs\nskip_install_trust\ndefault_bind 127.0.0.1\nauto_https disable_redirects"
)


def caddy_variables(folder):
    return {"DOMAIN": "localhost", "HOME": str(folder), "XDG_DATA_HOME": str(folder)}


class Front:
    def __init__(self, site, folder, stack):
        self.site, self.port, self.log_file = site, free_port(), folder / "caddy.log"
        self._stack = stack
        upstreams = {f"laneway-{n}:8420": f"127.0.0.1:{site.replicas[n - 1].port}" for n in (1, 2)}
        local = {"admin off": f"{LOCAL_ONLY}\nhttps_port {self.port}"}
        config = folder / "Caddyfile"
        config.write_text(rewritten((DEPLOY / "compose/Caddyfile").read_text(), upstreams | local))
        command = [program("caddy"), "run", "--config", config]
        stack.enter_context(running(self.log_file, *command, env=caddy_variables(folder)))

        until(lambda: "certificate obtained" in self.log_file.read_text())
        self.tls = ssl.create_default_context(cafile=folder / "caddy/pki/authorities/local/root.crt")
        self.http = self.visitor("127.0.0.1")
        until(self._ready)
        self.user = User(self, site.user(site.replicas[0]).token)

    def visitor(self, address):
        transport = httpx2.HTTPTransport(verify=self.tls, local_address=address)
        client = httpx2.Client(base_url=f"https://localhost:{self.port}", transport=transport, timeout=30)
        return self._stack.enter_context(client)

    def _ready(self):
        with suppress(httpx2.ConnectError):
            return self.http.get("/ready").is_success


@pytest.fixture
def front(deploy, tmp_path):
    settings = {
        "gateway.public_url": "https://localhost",
        "gateway.trusted_proxies": ["127.0.0.1"],
        "gateway.metrics_token": METRICS_TOKEN,
        "lanes.shutdown_grace_secs": 30,
    }
    site = deploy(settings)
    site.start_several(2)
    with ExitStack() as stack:
        yield Front(site, tmp_path, stack)


def test_the_file_is_valid_as_shipped(tmp_path):
    config = DEPLOY / "compose/Caddyfile"
    run(program("caddy"), "validate", "--config", config, env=caddy_variables(tmp_path))


def test_streams_and_sockets_pass_as_they_are_written(front, model):
    pause = Pause()
    model.on("slowly", say("first", pause, " second"))
    frames = front.user.stream("slowly")
    assert next(frame for frame in frames if frame["type"] == "chunk")["content"] == "first"
    pause.release()
    assert list(frames)[-1]["full_response"] == "first second"

    address = f"wss://localhost:{front.port}/ws/chat?token={front.user.token}"
    with websockets.sync.client.connect(address, ssl=front.tls, proxy=None) as socket:
        socket.send(json.dumps({"type": "message", "content": "hello"}))
        done = next(frame for frame in map(json.loads, socket) if frame["type"] == "done")
    assert done["full_response"] == "echo: hello"


def test_metrics_stay_inside_and_visitors_keep_their_own_address(front):
    for path in ("/metrics", "/%6Detrics"):
        assert front.http.get(path, headers={"Authorization": f"Bearer {METRICS_TOKEN}"}).status_code == 404
    assert "strict-transport-security" in front.http.get("/health").headers

    guesser, neighbour = front.visitor("127.0.0.2"), front.visitor("127.0.0.3")
    for number in range(6):
        headers = {"X-Pairing-Code": "000000", "X-Forwarded-For": f"192.0.2.{number}"}
        refusal = guesser.post("/pair", headers=headers).json()
    assert refusal["code"] == "pairing_locked"
    code = front.site.cli("pair")["code"]
    assert neighbour.post("/pair", headers={"X-Pairing-Code": code}).status_code == 200


def test_traffic_leaves_a_draining_replica_and_no_request_fails(front, model):
    done, statuses = Event(), []

    def keep_asking(session):
        while not done.is_set():
            statuses.append(front.user.post("hello", session=session).status_code)

    def some_more():
        count = len(statuses)
        until(lambda: len(statuses) > count + 30)

    def replace(replica):
        pause = Pause()
        model.on(f"hold {replica.port}", say(pause, "held"))
        held = front.user.on(replica).send(f"hold {replica.port}")
        pause.reached()
        replica.process.terminate()
        unready = f'"status_code":503,"host":"127.0.0.1:{replica.port}"'
        until(lambda: unready in front.log_file.read_text())
        some_more()
        pause.release()
        assert replica.process.wait(20) == 0
        assert front.user.ended(held)["response"] == "held"
        front.site.start("--port", str(replica.port))

    with ThreadPoolExecutor() as pool:
        callers = [pool.submit(keep_asking, f"s{number}") for number in range(4)]
        try:
            for replica in list(front.site.replicas):
                replace(replica)
            some_more()
        finally:
            done.set()
    for caller in callers:
        caller.result()
    assert set(statuses) <= {200, 202}


def test_with_no_replica_callers_are_told_to_retry_and_no_token_is_logged(front):
    for replica in front.site.replicas:
        replica.kill()
    token = front.user.token
    response = front.http.get(
        f"/ws/chat?token={token}", headers={"Sec-WebSocket-Protocol": f"bearer.{token}"}
    )
    assert (response.status_code, response.json()["code"]) == (503, "unavailable")
    assert response.headers["Retry-After"] == str(response.json()["retry_after"])
    until(lambda: "/ws/chat" in front.log_file.read_text())
    assert token not in front.log_file.read_text()
