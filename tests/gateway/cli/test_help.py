"""What holds for every command: quick help, --json and completion."""

import subprocess
import sys

import pytest
from typer.testing import CliRunner

from gateway.cli.common import Invocation
from gateway.cli.main import SECTIONS, app
from tests.support.deployment import LANEWAY, clean_environment
from tests.support.terminal import TAB, Terminal

ENTRIES = [entry for section in SECTIONS.values() for entry in section]
# Its standard output is the protocol.
WITHOUT_JSON = {"mcp stdio"}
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


def walk(name, command):
    yield name, command
    for inner_name, inner in getattr(command, "commands", {}).items():
        yield from walk(f"{name} {inner_name}", inner)


def every_command():
    return dict(found for entry in ENTRIES for found in walk(entry.name, entry.load()))


def test_the_first_help_imports_no_command_and_no_large_library():
    imported = imported_by_help_of("")
    assert not imported & {*(entry.module for entry in ENTRIES), "pydantic", "rich", "asyncio", "redis"}


def test_no_command_imports_the_gateway_or_a_large_library_for_its_help():
    imported = imported_by_help_of(*(entry.name for entry in ENTRIES), "token create")
    large = {
        "gateway.settings",
        "agent_core.services",
        "redis",
        "rich",
        "prompt_toolkit",
        "httpx2",
        "aiohttp",
    }
    assert not imported & {*large, "starlette", "numpy", "structlog", "pydantic"}


def test_every_command_has_help_and_takes_json():
    commands = every_command()
    assert [name for name, command in commands.items() if not command.help] == []
    runnable = {
        name: each for name, each in commands.items() if getattr(each, "invoke_without_command", True)
    }
    options = {
        name: {word for param in each.params for word in param.opts} for name, each in runnable.items()
    }
    assert {name for name in runnable if "--json" not in options[name]} == WITHOUT_JSON


def test_every_option_and_argument_is_explained():
    params = [(name, param) for name, command in every_command().items() for param in command.params]
    assert [(name, param.name) for name, param in params if not (param.help or param.hidden)] == []


def test_a_table_lines_up_wide_characters_and_holds_no_escape_codes(capsys):
    Invocation().show_rows([{"title": "日本語", "n": 1}, {"title": "a\x1bb", "n": None}], "")
    assert capsys.readouterr().out == "title   n\n日本語  1\na b     -\n"


def test_help_names_the_whole_command_and_cuts_no_summary():
    assert (
        CliRunner()
        .invoke(app, ["token", "create", "--help"], prog_name="laneway")
        .output.startswith("Usage: laneway token create ")
    )
    assert "...\n" not in CliRunner().invoke(app, ["sessions", "--help"]).output.partition("Commands:")[2]


def test_a_typo_gets_a_suggestion():
    ended = CliRunner().invoke(app, ["tokn"])
    assert (ended.exit_code, "Did you mean 'token'?" in ended.output) == (2, True)


@pytest.mark.slow
def test_bash_completes_commands_and_options(tmp_path):
    environment = clean_environment(HOME=str(tmp_path), PS1="ready$ ")
    environment["PATH"] = f"{LANEWAY.parent}:{environment['PATH']}"
    with Terminal(["bash", "--norc"], environment) as terminal:
        terminal.expect("ready$")
        terminal.enter('eval "$(laneway completion bash)"')
        terminal.expect("ready$", 2)
        terminal.type(f"laneway tok{TAB}cr{TAB}--sc{TAB}ad{TAB}")
        terminal.expect("laneway token create --scope admin")
        terminal.enter("\x15exit")
        assert terminal.wait() == 0
