"""Writes the fixture of the current format: `.venv/bin/python -m tests.agent_core.backup.make_fixture`.

Once a format has been released, its fixture stays as it is.
"""

import json
import tempfile
from pathlib import Path

from agent_core.store.schema import FORMAT
from tests.agent_core.backup import scenario
from tests.standins.openai_server import OpenAIServer
from tests.support import redis_server
from tests.support.deployment import Deployment

FIXTURES = Path(__file__).with_name("fixtures")


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        OpenAIServer() as model,
        scenario.telegram_server() as telegram,
        redis_server.single(Path(folder, "store")) as redis,
        Deployment(Path(folder, "home"), redis.url, model, scenario.settings(telegram)) as site,
    ):
        known = scenario.fill(scenario.share_secret_key(site), model, telegram)
        site.cli("backup", "--force", FIXTURES / f"format-{FORMAT}.jsonl.gz")
    (FIXTURES / f"format-{FORMAT}.known.json").write_text(json.dumps(known, indent=2) + "\n")


if __name__ == "__main__":
    main()
