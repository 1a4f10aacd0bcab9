import json
import subprocess
from pathlib import Path

import pytest

from agent_core.identity.principals import Scope
from gateway.api.openapi import build_document
from tests.support.deployment import LANEWAY, clean_environment

HERE = Path(__file__).parent


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_schemathesis_finds_no_fault_in_the_admin_api(deploy, tmp_path):
    # With no provider, no channel and no worker, the replica has nobody to call.
    site = deploy(model=None)
    admin = site.user(site.start("--role", "edge"), scopes=[Scope.ADMIN])
    (document := tmp_path / "openapi.json").write_text(json.dumps(build_document()))
    command = [
        LANEWAY.with_name("schemathesis"),
        "--config-file",
        HERE / "schemathesis.toml",
        "run",
        document,
    ]
    options = ["--url", admin.replica.url, "--header", f"Authorization: Bearer {admin.token}"]
    options += ["--include-path-regex", "^/v1/admin/"]
    hooks = clean_environment(SCHEMATHESIS_HOOKS=str(HERE / "schemathesis_hooks.py"), PYTHONHASHSEED="0")
    ended = subprocess.run([*command, *options], cwd=tmp_path, env=hooks, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    # Had it lost its token, every later request would have been refused, and passed.
    assert admin.request("GET", "/v1/admin/skills").status_code == 200
