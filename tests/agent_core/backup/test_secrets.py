"""Stored secrets in a backup."""

import gzip
import subprocess

import pytest

from tests.agent_core.vault.stored import store_secret, values
from tests.support.deployment import LANEWAY
from tests.support.lossy_proxy import LossyProxy

pytestmark = pytest.mark.slow


def test_secrets_travel_sealed_and_are_named_if_left_out(source, target, file):
    store_secret(source, "github", "correct horse", "example.com")
    source.cli("backup", file)
    assert b"horse" not in gzip.decompress(file.read_bytes())
    assert target.cli("restore", file)["secrets_left_out"] == []
    assert values(target) == {"github": "correct horse"}

    target.redis.client.flushall()
    (target.home / "secret.key").unlink()
    assert "left out: github" in target.run("restore", file, "--new-secret-key").stdout
    assert values(target) == {}


def test_a_rotation_in_mid_backup_gives_no_backup(source, file):
    store_secret(source, "github", "correct horse")
    client, schema = source.redis.client, "lw:{identity}:schema:"
    rotated = client.get(schema).replace('"fingerprint":"', '"fingerprint":"0')

    def rotate_once_read(request, reply):
        if b"sealed" in reply:
            client.set(schema, rotated)

    with LossyProxy(source.redis.port) as proxy:
        proxy.lose_when = rotate_once_read
        environment = source.environment(LANEWAY_REDIS__URL=proxy.url)
        ended = subprocess.run([LANEWAY, "backup", file], env=environment, capture_output=True, timeout=60)
    assert b"key was replaced" in ended.stderr
    assert not file.exists()
