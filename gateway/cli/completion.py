"""laneway completion"""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from agent_core.errors import InvalidInput
from gateway.cli.common import JsonOption, command
from gateway.cli.lazy import COMPLETING

SHELLS = ("bash", "zsh", "fish")


def completion(
    context: typer.Context,
    shell: Annotated[
        Literal["bash", "zsh", "fish"] | None, typer.Argument(help="Default: the one that SHELL names.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Print the script that completes commands and options. Load it from your shell's start-up file:

    \b
    bash: eval "$(laneway completion bash)"
    zsh:  eval "$(laneway completion zsh)"
    fish: laneway completion fish | source
    """
    from typer.completion import get_completion_script  # type: ignore[attr-defined]

    with command(context, None, as_json) as invocation:
        name = shell or Path(os.environ.get("SHELL", "")).name
        if name not in SHELLS:
            raise InvalidInput(f"Name the shell: {', '.join(SHELLS)}.")
        script = get_completion_script(prog_name="laneway", complete_var=COMPLETING, shell=name)
        invocation.show({"shell": name, "script": script}, script)
