import json
import os
import socket
import subprocess

import pytest

from tests.support.deployment import LANEWAY, User


@pytest.mark.slow
def test_tokens_are_created_listed_and_revoked(shared):
    created = shared.cli("token", "create", "build-bot")
    assert set(created) == {"id", "token"}
    assert "build-bot (member)" in User(shared.replicas[0], created["token"]).ask("/status")

    listing = shared.run("token", "list").stdout
    [row] = [line.split() for line in listing.splitlines() if created["id"] in line]
    assert row[1:5] == ["build-bot", "member", "chat,", "mcp"]
    assert created["token"] not in listing

    shared.cli("token", "revoke", created["id"])
    again = shared.run("--json", "token", "revoke", created["id"])
    assert (again.returncode, json.loads(again.stdout)["code"]) == (1, "not_found")


@pytest.mark.slow
def test_config_check_reports_every_fault(deploy, tmp_path):
    site = deploy()
    assert site.cli("config", "check") == {"ok": True, "faults": []}

    (tmp_path / "other.toml").write_text('[gateway]\nprot = 1\n[lanes]\nlease_secs = "soon"\n')
    ended = site.run("config", "check", "--json", "--config", tmp_path / "other.toml")
    assert ended.returncode == 1
    assert [fault["key"] for fault in json.loads(ended.stdout)["faults"]] == [
        "lanes.lease_secs",
        "gateway.prot",
    ]


@pytest.mark.slow
def test_a_table_that_is_written_twice_is_named_as_that(shared, tmp_path):
    (tmp_path / "twice.toml").write_text("[sandbox]\nenabled = false\n[sandbox]\nenabled = true\n")
    ended = shared.run("config", "check", "--config", tmp_path / "twice.toml")
    assert ended.returncode == 1
    assert "only once" in ended.stdout + ended.stderr


@pytest.mark.slow
def test_a_reader_that_has_left_gets_no_complaint(shared):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        ended = subprocess.run(
            [LANEWAY, "nodes"], env=shared.environment(), stdout=pipe, stderr=subprocess.PIPE, timeout=60
        )
    assert (ended.returncode, ended.stderr) == (1, b"")


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["serve", "--host", "0.0.0.0"], {}, "--allow-public-bind"),
        (["serve"], {"LANEWAY_GATEWAY__PROT": "1"}, "Did you mean gateway.port?"),
        (["serve", "--config", "absent.toml"], {}, "absent.toml: Cannot read it"),
        (["serve", "--port", "0"], {"LANEWAY_SECRET_KEY": "short"}, "32 characters"),
        (["serve"], {"LANEWAY_REDIS_URL": "redis://localhost"}, "LANEWAY_REDIS__URL"),
        (["token", "create", "a:b"], {}, "A principal's name has"),
    ],
    ids=["public bind", "typo", "missing file", "short key", "one underscore", "bad name"],
)
@pytest.mark.slow
def test_a_mistake_gets_its_cause_and_no_traceback(shared, arguments, variables, cause):
    ended = shared.run(*arguments, **variables)
    assert (ended.returncode, ended.stdout) == (1, "")
    assert cause in ended.stderr
    assert "Traceback" not in ended.stderr


@pytest.mark.slow
def test_a_port_in_use_is_named(shared):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        ended = shared.run("serve", "--port", port)
    assert (ended.returncode, ended.stderr) == (
        1,
        f"Port {port} on 127.0.0.1 is already in use. Choose another with --port.\n",
    )


@pytest.mark.slow
def test_the_flag_allows_a_public_host(shared):
    # A documentation address, which no interface has: the bind is tried, and nothing is opened.
    ended = shared.run("serve", "--host", "192.0.2.1", "--port", "0", "--allow-public-bind")
    assert "Cannot listen on 192.0.2.1" in ended.stderr


@pytest.mark.slow
def test_a_command_that_only_asks_redis_loads_no_http_library(shared):
    ended = shared.run("token", "list", PYTHONPROFILEIMPORTTIME="1")
    loaded = {line.split()[-1] for line in ended.stderr.splitlines()}
    assert ended.returncode == 0
    assert loaded & {"redis", "aiohttp", "starlette", "mcp"} == {"redis"}
