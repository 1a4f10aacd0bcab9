"""MCP's official suite, against two replicas behind a round-robin balancer."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.agent_core.instructions.packages import install, skill_md, write
from tests.support.balancer import Balancer
from tests.support.deployment import ROOT
from tests.support.npm import npm_command

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]


def left_out():
    """The manual's table is the one list, so it cannot fall behind."""
    section = (ROOT / "docs/mcp.md").read_text().partition("## Conformance")[2]
    return {
        name
        for row in re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
        for name in re.findall("`(.+?)`", row)
    }


@pytest.fixture(scope="module")
def site(open_site, tmp_path_factory):
    with open_site({"autonomy.level": "supervised"}) as site:
        shutil.copy(Path(__file__).with_name("conformance_plugin.py"), site.home / "plugins")
        prompts = {
            f"{name}/SKILL.md": skill_md(name)
            for name in ("test-simple-prompt", "test-prompt-with-arguments")
        }
        site.start_several(2)
        install(site.redis, write(tmp_path_factory.mktemp("prompts"), prompts))
        yield site


@pytest.mark.parametrize(
    ("suite", "revision", "among_those_run"),
    [
        ("conformance", "2025-11-25", ["server-initialize", "ping"]),
        (
            "conformance-2026",
            "2026-07-28",
            ["server-stateless", "caching", "http-custom-header-server-validation"],
        ),
    ],
)
def test_the_conformance_suite_passes(site, model, tmp_path, suite, revision, among_those_run):
    user = site.user(site.replicas[0])
    user.ask("so that there is a resource")
    with Balancer(site.replicas, user.headers) as balancer:
        options = [
            "--url",
            f"{balancer.url}/mcp",
            "--suite",
            "all",
            "--spec-version",
            revision,
            "-o",
            tmp_path,
        ]
        ended = subprocess.run(
            [*npm_command(suite), "server", *options],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=200,
        )
    assert set(balancer.served) == set(site.replicas)
    passed, troubles = set(), []
    for file in tmp_path.glob("*/checks.json"):
        scenario = re.fullmatch(r"server-(.*)-\d{4}-\d\d-\d\dT.*", file.parent.name)[1]
        for check in json.loads(file.read_text()):
            if check["status"] == "SUCCESS":
                passed.add(scenario)
            elif check["status"] != "INFO" and not {scenario, check["id"]} & left_out():
                troubles.append((scenario, check["id"], check["status"], check.get("errorMessage")))
    assert troubles == []
    assert passed >= {"tools-call-with-progress", "dns-rebinding-protection", *among_those_run}, ended.stdout
