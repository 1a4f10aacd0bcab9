"""The peer, in a virtual environment of its own under the user's cache."""

import json
import subprocess
import sys
import zipfile

from agent_core.store.programs import cache_folder

VERSION = "0.3.5"
FOLDER = cache_folder() / f"nanobot-{VERSION}"
# It fetches a token table at first use. litellm's wheel holds a copy, which keeps the network out of a run.
TABLES = "litellm/litellm_core_utils/tokenizers/"


def install():
    if (FOLDER / "complete").exists():
        return
    print(f"Installing nanobot {VERSION} into {FOLDER} (once).", file=sys.stderr)
    subprocess.run([sys.executable, "-m", "venv", "--clear", FOLDER], check=True)
    pip = [FOLDER / "bin" / "python", "-m", "pip", "--quiet"]
    subprocess.run([*pip, "install", f"nanobot-ai[api]=={VERSION}"], check=True, stdout=sys.stderr)
    subprocess.run(
        [*pip, "download", "--no-deps", "--dest", FOLDER, "litellm"], check=True, stdout=sys.stderr
    )
    with zipfile.ZipFile(next(FOLDER.glob("litellm-*.whl"))) as wheel:
        wheel.extractall(FOLDER, [name for name in wheel.namelist() if name.startswith(TABLES)])
    (FOLDER / "complete").touch()


def prepare(home, port, model_url):
    """Its command and variables. It keeps its default tools, and nothing runs in its background."""
    install()
    config = {
        "agents": {"defaults": {"model": "instant", "provider": "custom", "dream": {"enabled": False}}},
        "providers": {"custom": {"apiKey": "none", "apiBase": model_url}},
        "api": {"host": "127.0.0.1", "port": port},
        "gateway": {"heartbeat": {"enabled": False}},
        "channels": {"websocket": {"enabled": False}},
    }
    (home / ".nanobot").mkdir(parents=True)
    (home / ".nanobot" / "config.json").write_text(json.dumps(config))
    return [FOLDER / "bin" / "nanobot", "serve"], {
        "HOME": str(home),
        "TIKTOKEN_CACHE_DIR": str(FOLDER / TABLES),
    }
