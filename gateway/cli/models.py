"""laneway models"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from agent_core.config.loading import find_home
from agent_core.errors import NotFound, SetupError
from agent_core.text import Json
from gateway.cli.common import ConfigOption, Invocation, JsonOption, command

if TYPE_CHECKING:
    from agent_core.services import Services
    from agent_core.turn.staffing import Staffing

T = TypeVar("T")
app = typer.Typer(no_args_is_help=True, help="List and test the configured models.")


@app.command("list")
def list_models(context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """List the models with their prices, today's use and cool-downs, without calling any."""
    from agent_core.models.inspection import standings
    from agent_core.providers.environment import HOW_TO_SET_UP

    with command(context, config, as_json) as invocation:
        rows = with_models(invocation, lambda staffing, services: standings(staffing.roster, services.ledger))
        invocation.show_rows(rows if invocation.as_json else list(map(_for_people, rows)), HOW_TO_SET_UP)


@app.command("test")
def try_models(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="A provider or a tier. Default: all.")] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make one small, billed call with each key of each model. It exits with 1 if any fails."""
    from agent_core.models.inspection import try_out
    from agent_core.providers.environment import HOW_TO_SET_UP

    async def work(staffing: Staffing, services: Services) -> list[Json]:
        lineup = staffing.roster.lineup
        if not lineup.providers:
            raise SetupError(HOW_TO_SET_UP, code="no_provider")
        if not (providers := lineup.named(name) if name else [*lineup.providers]):
            raise NotFound(f"There is no such provider or tier. There are: {', '.join(lineup.names)}.")
        return await try_out(staffing.roster, providers, staffing.budget, services.redact)

    with command(context, config, as_json) as invocation:
        rows = with_models(invocation, work)
        invocation.show_rows(rows, "")
    raise typer.Exit(0 if all(row["ok"] for row in rows) else 1)


def with_models(invocation: Invocation, work: Callable[[Staffing, Services], Awaitable[T]]) -> T:
    import aiohttp

    from agent_core.runtime import open_staffing
    from agent_core.telemetry.metrics import Metrics

    async def run(services: Services) -> T:
        settings = invocation.settings().with_secrets(await services.vault.values())
        async with (
            aiohttp.ClientSession() as http,
            open_staffing(settings, find_home(), services, http, Metrics()) as staffing,
        ):
            return await work(staffing, services)

    return invocation.with_services(run)


def _for_people(row: Json) -> Json:
    from agent_core.models.prices import Rates

    def against(used: int, limit: int | None) -> str:
        return f"{used:,}" if limit is None else f"{used:,} of {limit:,}"

    return {key: row[key] for key in ("name", "kind", "model", "tier", "priority", "keys")} | {
        "used_for": row["used_for"] or None,
        "price": Rates(**row["price"]).in_words() if row["price"] else "unknown",
        "requests_today": against(row["requests_today"], row["daily_requests"]),
        "tokens_today": against(row["tokens_today"], row["daily_tokens"]),
        "cooling": ["key {key}: {failure}, {secs} s".format(**each) for each in row["cooling"]] or None,
    }
