"""Help is quick because of what it leaves unimported."""

import subprocess
import sys

from tests.support.deployment import clean_environment

LIST_IMPORTS = """
import contextlib, io, sys
from gateway.cli.main import app
for words in sys.argv[1:]:
    with contextlib.redirect_stdout(io.StringIO()):
        assert app([*words.split(), "--help"], standalone_mode=False) == 0
print(*sys.modules)
"""


def imported_by_help_of(*commands):
    script = [sys.executable, "-c", LIST_IMPORTS, *commands]
    return set(subprocess.check_output(script, env=clean_environment(), text=True).split())


def test_the_first_help_imports_no_command_and_no_large_library():
    imported = imported_by_help_of("")
    assert not imported & {"gateway.cli.serve", "gateway.cli.tokens", "pydantic", "rich", "asyncio", "redis"}
