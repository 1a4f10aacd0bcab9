"""A backup of each released format still restores, and the store that it makes still works."""

import gzip
import json
import re
import time
from pathlib import Path

import pytest

from agent_core.backup.kinds import kind_of
from tests.agent_core.backup import scenario

FIXTURES = Path(__file__).with_name("fixtures")
DAY_MS = 86_400_000


def aged(backup, days):
    """As if it was taken `days` ago. Every time in it moves, those inside values too."""
    text = gzip.decompress(backup).decode()
    taken_at = json.loads(text.partition("\n")[0])["taken_at"]
    shift = round(time.time() * 1000) - days * DAY_MS - taken_at

    def moved(number):
        return str(int(number[0]) + shift) if abs(int(number[0]) - taken_at) < 365 * DAY_MS else number[0]

    return gzip.compress(re.sub(r"\b\d{13}\b", moved, text).encode())


@pytest.mark.parametrize("name", ["format-1"])
def test_a_stored_backup_restores_and_serves(name, deploy, model, file):
    file.write_bytes(aged((FIXTURES / f"{name}.jsonl.gz").read_bytes(), days=0))
    with scenario.telegram_server() as telegram:
        site = scenario.share_secret_key(deploy(scenario.settings(telegram)))
        site.cli("restore", file)
        scenario.check(site, model, telegram, json.loads((FIXTURES / f"{name}.known.json").read_text()))


def test_what_has_expired_since_a_backup_does_not_come_back(source, file):
    file.write_bytes(aged((FIXTURES / "format-1.jsonl.gz").read_bytes(), days=30))
    source.cli("restore", file)
    kinds = {kind_of(key) for key in source.redis.client.keys("*")}
    assert kinds >= {"tokens", "notes", "log", "queue"}
    assert not kinds & {"codes", "seen", "frames", "media", "dead"}
