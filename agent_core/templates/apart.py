"""A child process that fills in one template: JSON in, and JSON out."""

import json
import sys
from pathlib import Path
from types import ModuleType


def main() -> None:
    # The package's own __init__ imports the whole plugin API, which takes longer than all the rest.
    package = sys.modules["agent_core"] = ModuleType("agent_core")
    package.__path__ = [str(Path(__file__).parents[1])]
    from agent_core.templates.filling import attempt

    sys.stdout.buffer.write(attempt(*json.load(sys.stdin.buffer)).encode())


if __name__ == "__main__":
    main()
