"""laneway nodes"""

from typing import TYPE_CHECKING

import typer

from agent_core.lanes.jobs import DEFAULT_POOL
from agent_core.text import Json
from gateway.cli.common import ConfigOption, JsonOption, command

if TYPE_CHECKING:
    from agent_core.services import Services


def nodes(context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """List the running replicas, with their role, version, load and pools, and the pools that lack one."""
    with command(context, config, as_json) as invocation:
        rows = invocation.with_services(_rows)
        if not invocation.as_json:
            rows = [
                row | {"pools": ",".join(row["pools"]) or "-", "model": row.get("model") or "-"}
                for row in rows
            ]
            columns = dict.fromkeys(column for row in rows for column in row)
            rows = [columns | row for row in rows]
        invocation.show_rows(rows, "No replica is running.")


async def _rows(services: "Services") -> list[Json]:
    from agent_core.store.nodes import workers_by_pool

    rows = await services.nodes.living()
    workers, waiting = workers_by_pool(rows), await services.lanes.pools.waiting()
    missed = waiting.keys() - workers.keys() - (set() if workers else {DEFAULT_POOL})
    nobody = {"replica": "-", "role": "worker", "version": "-", "state": "missing"}
    idle = {"capacity": 0, "open_calls": 0, "uptime_secs": 0}
    return rows + [nobody | {"turns": waiting[pool], **idle, "pools": [pool]} for pool in sorted(missed)]
