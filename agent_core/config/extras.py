"""Optional groups of libraries."""

import sys


def how_to_install(extra: str) -> str:
    return f"in the clone, run `{sys.executable} -m pip install -e '.[{extra}]'`"
