"""Real `laneway` processes that share a home, and clients that call them."""

import asyncio
import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx2
import websockets.sync.client
from prometheus_client.parser import text_string_to_metric_families

from agent_core.identity.principals import Grant, Role
from agent_core.identity.tokens import Tokens
from agent_core.store.embedded import EmbeddedRedis
from agent_core.store.store import Store
from agent_core.telemetry.logs import GATHER_SECS
from tests.standins.openai_server import API_KEY, MODEL
from tests.support import forking
from tests.support.waiting import until

ROOT = Path(__file__).parents[2]
LANEWAY = Path(sys.executable).with_name("laneway")
BUGS = {"request_crashed", "turn_crashed", "task_failed", "loop_failed", "library_message"}
AMBIENT = ("LANEWAY_", "OPENAI_", "OPENROUTER_", "OLLAMA_", "ANTHROPIC_", "GEMINI_", "GOOGLE_GEMINI_")
# Tests come from one address and send quickly; those that test a limit or recall turn it on again.
DEFAULTS = {
    "gateway.webhook_rate_limit_per_minute": 0,
    "gateway.unauthorized_rate_limit_per_minute": 0,
    "lanes.shutdown_grace_secs": 0,
    "autonomy.level": "full",
    "skills.breaker_failures": 0,
    "memory.embedder": "none",
    "memory.auto_recall": False,
    "memory.auto_save": False,
}


def clean_environment(**variables):
    return {name: value for name, value in os.environ.items() if not name.startswith(AMBIENT)} | variables


def http_client(**options):
    return httpx2.Client(timeout=30, trust_env=False, verify=False, **options)


def run_async(coroutine):
    """In a thread, since this one has a running loop for as long as Playwright is open."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


class Deployment:
    def __init__(self, home, redis_url=None, model=None, settings=None):
        self.home = home
        self.redis_url = redis_url
        self.replicas = []
        (home / "plugins").mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(__file__).with_name("plugin.py"), home / "plugins")
        values = dict(DEFAULTS)
        if redis_url:
            values["redis.url"] = redis_url
        if model:
            provider = {"base_url": model.url, "api_key": API_KEY, "model": MODEL}
            values |= {f"providers.main.{key}": value for key, value in provider.items()}
        lines = [f"{key} = {json.dumps(value)}\n" for key, value in (values | (settings or {})).items()]
        (home / "config.toml").write_text("".join(lines))

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for replica in self.replicas:
            replica.close(gently=not self.redis_url)
        bugs = [line for replica in self.replicas for line in replica.bugs()]
        assert not bugs, bugs[0]

    def environment(self, **variables):
        return clean_environment(LANEWAY_HOME=str(self.home), **variables)

    def start(self, *arguments, **variables):
        [replica] = self.start_several(1, *arguments, **variables)
        return replica

    def start_several(self, count, *arguments, **variables):
        command = [LANEWAY, "serve", "--port", "0", "--json", *arguments]
        for _ in range(count):
            log_file = self.home / f"replica-{len(self.replicas)}.log"
            self.replicas.append(Replica(command, self.environment(**variables), log_file))
        return [replica.wait_until_serving() for replica in self.replicas[-count:]]

    def run(self, *arguments, secs=60, **variables):
        environment = self.environment(**variables)
        if forking.can_fork(environment):
            return forking.run([LANEWAY, *arguments], environment)
        return subprocess.run(
            [LANEWAY, *arguments], env=environment, capture_output=True, text=True, timeout=secs
        )

    def cli(self, *arguments):
        ended = self.run(*arguments, "--json")
        assert ended.returncode == 0, ended.stderr
        return json.loads(ended.stdout)

    def user(self, replica, role="owner", name=None, scopes=()):
        """As `laneway token create` does, without a process's start-up for each test."""
        grant = Grant.of(name or f"user-{secrets.token_hex(4)}", Role(role), scopes)

        async def create():
            store = Store(self.redis_url or EmbeddedRedis(self.home.resolve()).url)
            try:
                return await Tokens(store).create(grant)
            finally:
                await store.close()

        new = run_async(create())
        return User(replica, new.token, grant.principal, new.id)

    def ledger(self):
        ledger = self.home / "ledger"
        return ledger.read_text().splitlines() if ledger.exists() else []

    def signal(self, name):
        (self.home / name).touch()


class Replica:
    def __init__(self, command, environment, log_file):
        self.log_file = log_file
        self.http = http_client()
        if command[0] == LANEWAY and forking.can_fork(environment):
            self.process = forking.Fork(command, environment, log_file)
            return
        with log_file.open("w") as log:
            self.process = subprocess.Popen(
                command, env=environment, stdout=subprocess.PIPE, stderr=log, text=True
            )

    def wait_until_serving(self):
        line = self.process.stdout.readline()
        assert '"url"' in line, self.log_file.read_text()
        self.announcement = announcement = json.loads(line)
        self.http.base_url = self.url = announcement["url"]
        self.pairing_code = announcement["pairing_code"]
        self.port = self.http.base_url.port
        return self

    def log_text(self):
        # After each write the log gathers lines for a moment.
        time.sleep(max(0, self.log_file.stat().st_mtime + 3 * GATHER_SECS - time.time()))
        return self.log_file.read_text()

    def log(self, event=None):
        lines = self.log_text().splitlines(keepends=True)
        entries = [json.loads(line) for line in lines if line.startswith("{") and line.endswith("\n")]
        return [entry for entry in entries if event in (None, entry["event"])]

    def bugs(self):
        # redis-py says this while a Cluster is away, as it is once its test has ended.
        outage = "Topology refresh failed"
        lines = [line for line in self.log() if line["event"] in BUGS]
        return [line for line in lines if not line.get("message", "").startswith(outage)]

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.http.get("/metrics").raise_for_status().text)
        samples = [
            sample for family in families for sample in family.samples if sample.name == f"laneway_{name}"
        ]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())

    def pair(self, code, **headers):
        return self.http.post("/pair", headers={"X-Pairing-Code": code, **headers})

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait(20)

    def close(self, gently):
        """Only an orderly stop takes the embedded Redis with it."""
        self.http.close()
        self.log_text()
        if gently:
            with suppress(subprocess.TimeoutExpired):
                self.stop()
        self.kill()
        self.process.stdout.close()


class User:
    def __init__(self, replica, token, name=None, token_id=None):
        self.replica = replica
        self.token = token
        self.name = name
        self.token_id = token_id
        self.headers = {"Authorization": f"Bearer {token}"}

    def on(self, replica):
        return User(replica, self.token, self.name, self.token_id)

    def request(self, method, path, headers=None, **options):
        return self.replica.http.request(method, path, headers=self.headers | (headers or {}), **options)

    def post(self, message, key=None, headers=None, **fields):
        headers = ({"X-Idempotency-Key": key} if key else {}) | (headers or {})
        return self.request("POST", "/webhook", headers, json={"message": message, **fields})

    def ask(self, message, **options):
        response = self.post(message, **options)
        assert response.status_code == 200, response.text
        return response.json()["response"]

    def send(self, message, **options):
        response = self.post(message, headers={"Prefer": "respond-async"}, **options)
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def turn(self, turn_id):
        return self.request("GET", f"/v1/turns/{turn_id}").json()

    def ended(self, turn_id, secs=20):
        def look():
            turn = self.turn(turn_id)
            return turn.get("status") in ("done", "failed", "cancelled") and turn

        return until(look, secs)

    def stream(self, message, headers=None, **fields):
        headers = self.headers | {"Accept": "text/event-stream"} | (headers or {})
        with self.replica.http.stream(
            "POST", "/webhook", json={"message": message, **fields}, headers=headers
        ) as reply:
            assert reply.raise_for_status().headers["content-type"].startswith("text/event-stream")
            yield from (json.loads(line[5:]) for line in reply.iter_lines() if line.startswith("data:"))

    def socket(self, query="", **options):
        return Socket(self.replica, query, **({"additional_headers": self.headers} | options))


class Socket:
    def __init__(self, replica, query, **options):
        address = f"ws://127.0.0.1:{replica.port}/ws/chat?{query}"
        self._connecting = websockets.sync.client.connect(address, proxy=None, max_queue=None, **options)

    def __enter__(self):
        self.connection = self._connecting.__enter__()
        self.greeting = self.read()
        return self

    def __exit__(self, *exception):
        self._connecting.__exit__(*exception)

    def send(self, type="message", **fields):  # noqa: A002 - the frame's own field
        self.connection.send(json.dumps({"type": type, **fields}))

    def read(self):
        return json.loads(self.connection.recv(15))

    def read_until(self, *types):
        frames = [self.read()]
        while frames[-1]["type"] not in types:
            frames.append(self.read())
        return frames


def types_of(frames):
    return [frame["type"] for frame in frames if frame["type"] != "chunk"]


def text_of(frames):
    """What a client shows: the chunks since the last reset."""
    text = ""
    for frame in frames:
        text = "" if frame["type"] == "reset" else text + frame.get("content", "")
    return text
