"""laneway doctor"""

import shutil
import sys
import textwrap
from collections import Counter
from typing import Annotated

import typer

from agent_core.errors import InvalidInput
from agent_core.text import Json
from gateway.cli.common import ConfigOption, JsonOption, command
from gateway.cli.replay import printable

COLOURS = {"ok": "green", "warn": "yellow", "fail": "red", "skip": None}
MAX_TIMEOUT_SECS = 3600
NARROWEST = 30


def doctor(
    context: typer.Context,
    timeout: Annotated[float, typer.Option(metavar="SECS", help="The deadline of each check.")] = 30,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check the config, Redis, models, channels and more, and say how to mend each fault.

    It changes nothing, and makes one small, billed call with each key. It exits with 1 if a check fails.
    """
    import uvloop

    from agent_core.config.loading import find_home
    from gateway.doctor.checkup import check_up

    with command(context, config, as_json) as invocation:
        if not 0 < timeout <= MAX_TIMEOUT_SECS:
            raise InvalidInput(f"--timeout takes more than 0 seconds, and up to {MAX_TIMEOUT_SECS}.")
        rows = uvloop.run(check_up(find_home(), invocation.config, timeout))
        is_well = all(row["status"] != "fail" for row in rows)
        invocation.show({"ok": is_well, "checks": rows}, _for_people(rows))
    raise typer.Exit(0 if is_well else 1)


def _for_people(rows: list[Json]) -> str:
    name_width = max(len(row["check"]) for row in rows)
    indent = name_width + len("fail    ")
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    wrapper = textwrap.TextWrapper(
        max(columns - indent, NARROWEST), break_long_words=False, break_on_hyphens=False
    )
    lines, last = [], None
    for row in rows:
        first, *rest = wrapper.wrap(printable(row["detail"])) or [""]
        if row["fix"]:
            rest += [typer.style(line, bold=True) for line in wrapper.wrap(f"Fix: {printable(row['fix'])}")]
        name, last = "" if row["check"] == last else printable(row["check"]), row["check"]
        status = typer.style(f"{row['status']:<4}", fg=COLOURS[row["status"]])
        lines += [f"{status}  {name:<{name_width}}  {first}", *(" " * indent + line for line in rest)]
    counts = Counter(row["status"] for row in rows)
    words = {"fail": "failure", "warn": "warning"}
    told = [f"{counts[key]} {word}{'s' * (counts[key] > 1)}" for key, word in words.items() if counts[key]]
    return "\n".join([*lines, "", f"{', '.join(told) or 'All is well'}."])
