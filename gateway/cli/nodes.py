"""laneway nodes"""

import typer

from gateway.cli.common import ConfigOption, JsonOption, command


def nodes(context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """List the running replicas, with their role, version and load."""
    with command(context, config, as_json) as invocation:
        rows = invocation.with_services(lambda services: services.nodes.living())
        invocation.show_rows(rows, "No replica is running.")
