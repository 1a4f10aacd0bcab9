import subprocess

import pytest
import yaml

from gateway.api.openapi import build_document
from tests.support.deployment import LANEWAY, ROOT, clean_environment


def test_openapi_yaml_is_not_stale():
    assert yaml.safe_load((ROOT / "openapi.yaml").read_text()) == build_document(), "run scripts/openapi"


def test_no_two_models_share_a_name():
    assert [name for name in build_document()["components"]["schemas"] if "__" in name] == []


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_schemathesis_finds_no_fault(deploy, tmp_path):
    site = deploy({"gateway.pair_rate_limit_per_minute": 0, "gateway.metrics_public": True})
    user = site.user(site.start())
    command = [LANEWAY.with_name("schemathesis"), "--config-file", ROOT / "tests/schemathesis.toml", "run"]
    options = ["--url", user.replica.url, "--header", f"Authorization: Bearer {user.token}"]
    options += ["--exclude-path-regex", "^/v1/admin/"]
    hooks = clean_environment(SCHEMATHESIS_HOOKS=str(ROOT / "tests/support/schemathesis_hooks.py"))
    ended = subprocess.run(
        [*command, ROOT / "openapi.yaml", *options], cwd=tmp_path, env=hooks, capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stdout + ended.stderr
