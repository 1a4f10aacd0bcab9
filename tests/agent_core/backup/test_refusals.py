"""Bad files, and stores that must be left alone."""

import gzip
import io
import json
from pathlib import Path

import pytest

from agent_core.backup.errors import BadBackup
from agent_core.backup.file import Backup
from tests.support.deployment import User

FIXTURE = Path(__file__).with_name("fixtures") / "format-1.jsonl.gz"
PACKED = FIXTURE.read_bytes()
HEADER, *RECORDS, END = gzip.decompress(PACKED).splitlines(keepends=True)


def packed(*lines):
    return gzip.compress(b"".join(lines))


BAD_FILES = {
    "empty": (b"", "not a Laneway backup"),
    "unpacked": (gzip.decompress(PACKED), "still compressed"),
    "foreign": (packed(b"-- a dump of some other program\n"), "not a Laneway backup"),
    "truncated": (PACKED[:-200], "cut short"),
    "no end": (packed(HEADER, *RECORDS), "cut short"),
    "wrong checksum": (PACKED[:-8] + bytes([PACKED[-8] ^ 1]) + PACKED[-7:], "damaged"),
    "line missing": (packed(HEADER, *RECORDS[1:], END), "damaged"),
    "two in one": (PACKED * 2, "damaged"),
    "foreign key": (packed(HEADER, RECORDS[0].replace(b'"lw:', b'"other:'), *RECORDS[1:], END), "damaged"),
    "newer file": (packed(b'{"laneway_backup":999}\n'), "newer release"),
    "newer store": (packed(HEADER.replace(b'"format":1', b'"format":999'), *RECORDS, END), "newer release"),
}


def refusal(site, *arguments, **variables):
    ended = site.run(*arguments, "--json", **variables)
    assert ended.returncode == 1, ended.stderr
    return json.loads(ended.stdout)["error"]


@pytest.mark.parametrize("fault", BAD_FILES)
def test_a_bad_file_is_refused_with_its_cause(fault):
    content, cause = BAD_FILES[fault]
    with pytest.raises(BadBackup, match=cause):
        Backup(io.BytesIO(content))


def test_a_fault_in_the_last_bytes_is_found_before_anything_is_written(source, file):
    file.write_bytes(BAD_FILES["wrong checksum"][0])
    assert "damaged" in refusal(source, "restore", file)
    assert source.redis.client.keys() == []


@pytest.mark.slow
def test_a_backup_that_fails_leaves_the_earlier_file_and_nothing_else(source, tmp_path):
    (folder := tmp_path / "backups").mkdir()
    (file := folder / "nightly.gz").write_text("earlier")
    assert "--force" in refusal(source, "backup", file)
    assert "holds no data" in refusal(source, "backup", file, "--force")
    source.redis.client.xadd("lw:{identity}:events:", {"field": "value"})
    assert "is a Redis stream" in refusal(source, "backup", file, "--force")
    assert (list(folder.iterdir()), file.read_text()) == ([file], "earlier")


@pytest.mark.slow
def test_a_restore_takes_a_store_that_was_only_started_but_not_one_in_use(source):
    replica = source.start()
    assert "Replicas are running" in refusal(source, "restore", FIXTURE)
    replica.stop()
    source.cli("restore", FIXTURE)
    assert "holds data" in refusal(source, "restore", FIXTURE)


@pytest.mark.slow
def test_an_interrupted_restore_serves_nobody_and_can_be_run_again(source, target, file):
    token = source.user(None).token
    log = "lw:{shard:0}:log:long"
    source.redis.client.rpush(log, *["x" * 10_000] * 1000)
    source.cli("backup", file)

    client = target.redis.client
    client.config_set("maxmemory", client.info()["used_memory"] + 5_000_000)
    assert "run it again" in refusal(target, "restore", file)
    assert 0 < client.llen(log) < 1000
    client.config_set("maxmemory", 0)
    assert "restore of this store has not finished" in refusal(target, "serve", "--port", "0")

    target.cli("restore", file)
    assert client.llen(log) == 1000
    assert User(target.start(), token).ask("hello") == "echo: hello"


@pytest.mark.slow
def test_another_secret_key_must_be_asked_for_and_voids_only_open_codes(source, target, file):
    token, code = source.user(None).token, source.cli("pair")["code"]
    source.cli("backup", file)
    (target.home / "secret.key").unlink()
    assert "different secret key" in refusal(target, "restore", file)
    assert not (target.home / "secret.key").exists()

    target.cli("restore", file, "--new-secret-key")
    replica = target.start()
    assert User(replica, token).ask("hello") == "echo: hello"
    assert replica.pair(code).status_code == 403


@pytest.mark.slow
def test_the_original_key_can_replace_one_that_a_first_start_made(source):
    source.run("token", "list", LANEWAY_SECRET_KEY="made by a first start" * 2)
    source.cli("restore", FIXTURE)
    assert [token["principal"] for token in source.cli("token", "list")] == ["tester"]
