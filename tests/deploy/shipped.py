"""The files under deploy/, as an operator would prepare them."""

import json
import shutil

from tests.deploy.programs import program, run
from tests.support.deployment import LANEWAY, ROOT, clean_environment

DEPLOY = ROOT / "deploy"
# What a replica may need after its grace, to hand turns back and to close.
CLOSING_SECS = 10


def prepared(kind, scratch):
    """A copy of deploy/KIND with secrets of its own."""
    copy = shutil.copytree(DEPLOY, scratch / "deploy", ignore=shutil.ignore_patterns("secrets", ".env"))
    run(copy / "make-secrets", copy / kind)
    return copy / kind


def composed(folder, domain):
    (folder / ".env").write_text(f"DOMAIN={domain}\n")
    return json.loads(run(program("docker-compose"), "config", "--format", "json", cwd=folder, env={}))


def check_settings(home, variables):
    run(LANEWAY, "config", "check", env=clean_environment(**variables | {"LANEWAY_HOME": str(home)}))


def rewritten(text, replacements):
    """Fails if the shipped file no longer holds what the test means to replace."""
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, str(new))
    return text
