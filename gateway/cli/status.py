"""laneway status"""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from agent_core.config.loading import find_home
from agent_core.overview.span import Span
from agent_core.text import Json
from gateway.cli.common import ConfigOption, Invocation, JsonOption, command
from gateway.cli.models import with_models
from gateway.cli.replay import printable

if TYPE_CHECKING:
    from agent_core.overview.series import Activity
    from agent_core.overview.survey import Overview
    from agent_core.services import Services
    from agent_core.turn.staffing import Staffing

UNITS = (("d", 86400), ("h", 3600), ("min", 60))


def status(
    context: typer.Context,
    span: Annotated[Span, typer.Option(help="How far back the activity goes.")] = Span.HOUR,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show replicas, providers, channels, the queue, recent activity, and what needs attention."""
    from agent_core.overview.survey import survey
    from gateway.channels.configured import configure_channels
    from gateway.channels.standing import channel_standings

    async def read(staffing: Staffing, services: Services) -> Overview:
        channels = configure_channels(invocation.settings(), find_home())
        return await survey(
            services, staffing.roster, await channel_standings(services.posts, channels), span
        )

    with command(context, config, as_json) as invocation:
        overview = with_models(invocation, read)
        if invocation.as_json:
            invocation.show(overview.model_dump(mode="json"), "")
        else:
            _print(invocation, overview)


def _print(invocation: Invocation, overview: Overview) -> None:
    for concern in overview.attention:
        typer.secho(printable(concern.message), fg="red" if concern.severity == "fault" else "yellow")
        typer.echo(f"  Next: {concern.command}")
    if not overview.attention:
        typer.secho("Nothing needs attention.", fg="green")
    queue, activity = overview.queue, overview.activity
    pools = [each.model_dump() for each in queue.pools] if len(queue.pools) > 1 else []
    oldest = f", the oldest for {_duration(queue.oldest_secs)}" if queue.oldest_secs else ""
    sections = {
        "Replicas": (_replicas(overview), "None is running."),
        "Providers": (_providers(overview), "None in this command's config and environment."),
        "Channels": (_channels(overview), "None is configured."),
        "Queue": ([], f"{queue.running:,} running, {queue.waiting:,} waiting{oldest}."),
        **({"Pools": (pools, "")} if pools else {}),
        f"Past {activity.span}": ([_totals(activity.total)], ""),
    }
    for title, (rows, if_none) in sections.items():
        typer.secho(f"\n{title}", bold=True)
        invocation.show_rows(rows, if_none)


def _replicas(overview: Overview) -> list[Json]:
    return [
        {
            **each.model_dump(include={"replica", "role", "version", "state"}),
            "jobs": f"{each.turns:,} of {each.capacity:,}",
            "pools": each.pools or None,
            "model": each.model or None,
            "up": _duration(each.uptime_secs),
        }
        for each in overview.replicas
    ]


def _providers(overview: Overview) -> list[Json]:
    return [
        {
            **each.model_dump(include={"name", "kind", "model"}),
            "used_for": each.used_for or None,
            "today": f"{each.requests_today:,} calls, {each.tokens_today:,} tokens",
            "cooling": [f"key {key.key}: {key.failure}, {_duration(key.secs)}" for key in each.cooling]
            or None,
        }
        for each in overview.providers
    ]


def _channels(overview: Overview) -> list[Json]:
    return [
        each.model_dump(include={"name", "kind", "status", "replica"})
        | {"trouble": each.error or each.send_error}
        for each in overview.channels
    ]


def _totals(total: Activity) -> Json:
    from agent_core.models.spent import cost_in_words

    latencies = {"p50": total.p50_ms, "p95": total.p95_ms}
    return {
        **{name: f"{getattr(total, name):,}" for name in ("turns", "failed_turns", "other_failures")},
        **{
            name: ms and (f"{ms} ms" if ms < 1000 else _duration(ms / 1000)) for name, ms in latencies.items()
        },
        "spend": cost_in_words(total.cost_usd, total.unpriced_calls),
    }


def _duration(secs: float) -> str:
    return next(
        (f"{secs / size:.0f} {unit}" for unit, size in UNITS if secs >= 2 * size), f"{round(secs, 1):g} s"
    )
