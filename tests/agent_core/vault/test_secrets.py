import json
import os
import pty
import subprocess

import pytest

from agent_core.errors import LanewayError
from tests.agent_core.vault.stored import SECRETS, pipe, store_secret, values, with_vault
from tests.support.deployment import LANEWAY
from tests.support.mcp_client import call_tool
from tests.support.waiting import until

VALUE = "correct horse battery staple"


def test_a_piped_value_is_stored_sealed_and_never_shown(site):
    saved = f"\ufeff{VALUE}\r\n".encode()
    ended = pipe(site, saved, "github", "--host", "API.Example.com.", "--host", "[0::1]:08443", "--json")
    assert json.loads(ended.stdout)["hosts"] == ["[::1]:8443", "api.example.com"]
    store_secret(site, "unbound", "another value")
    bound = with_vault(site, lambda vault: vault.bound())
    assert {name: secret.value for name, secret in bound.items()} == {"github": VALUE}

    listed = site.run("secrets", "list").stdout
    assert "api.example.com" in listed
    assert "horse" not in f"{listed}{ended.stdout}{ended.stderr}{bound}{site.redis.client.hgetall(SECRETS)}"


@pytest.mark.slow
def test_a_typed_value_is_not_echoed(site):
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    command = [LANEWAY, "secrets", "set", "typed"]
    with subprocess.Popen(command, env=site.environment(), start_new_session=True, **streams):
        shown = b""
        while b"hidden" not in shown:
            shown += os.read(ours, 1000)
        os.write(ours, f"{VALUE}\n".encode())
        while b"Stored" not in shown:
            shown += os.read(ours, 1000)
    os.close(ours)
    os.close(theirs)
    assert b"horse" not in shown
    assert values(site) == {"typed": VALUE}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("data", "arguments", "cause"),
    [
        (b"", ["name", VALUE], b"never an argument"),
        (VALUE.encode("utf-16"), ["name"], b"not UTF-8"),
        ("é".encode() * 100_000, ["name"], b"16 KiB"),
    ],
    ids=["argument", "utf-16", "huge"],
)
def test_a_value_in_the_wrong_form_is_refused_and_not_repeated(site, data, arguments, cause):
    ended = pipe(site, data, *arguments)
    assert (ended.returncode, cause in ended.stderr, b"horse" in ended.stderr) == (1, True, False)


def test_a_refused_secret_leaves_the_earlier_one(site):
    store_secret(site, "name", VALUE)
    for cause, *arguments in [
        ("name has", "a name", "other value"),
        ("empty", "name", " \n"),
        ("16 KiB", "name", "x" * 16_385),
        ("scrubbed", "name", "short", "example.com"),
        ("header", "name", "two long\nlines", "example.com"),
        *(
            ("no scheme", "name", VALUE, host)
            for host in ("https://a.example", "*.example", "a:0", "a/b", "")
        ),
    ]:
        with pytest.raises(LanewayError, match=cause):
            store_secret(site, *arguments)
    site.redis.client.hset(SECRETS, mapping={f"filler-{number}": "" for number in range(199)})
    with pytest.raises(LanewayError, match="the limit"):
        store_secret(site, "one-more", VALUE)
    assert values(site)["name"] == VALUE


def test_a_record_given_another_host_or_name_does_not_open(site):
    store_secret(site, "github", VALUE, "github.example")
    record = site.redis.client.hget(SECRETS, "github")
    changed = {
        "github": record.replace("github.example", "other.example"),
        "copy": record,
        "torn": record[:30],
    }
    site.redis.client.hset(SECRETS, mapping=changed)
    assert with_vault(site, lambda vault: vault.bound()) == {}
    assert values(site) == dict.fromkeys(changed)


def test_every_replica_scrubs_a_new_secret_without_a_restart(shared, user, elsewhere):
    value = f"value-of-{user.name}"

    def shown(caller):
        return call_tool(caller, "produce", schema=f"<{value}>").content[0].text

    assert value in shown(user)
    store_secret(shared, user.name, value)
    until(lambda: all("<[redacted]>" in shown(caller) for caller in (user, elsewhere)))

    shared.cli("secrets", "remove", user.name)
    assert user.name not in values(shared)
