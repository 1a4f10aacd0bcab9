"""laneway timeline"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from gateway.cli.common import ConfigOption, JsonOption, command
from gateway.cli.replay import printable

if TYPE_CHECKING:
    from agent_core.conversations.bars import Bar
    from agent_core.conversations.turns import Turn

WIDTH = 24
SIGNS = {"ok": "█", "open": "▒", "failed": "x", "unknown": "?"}


def timeline(
    context: typer.Context,
    turn_id: Annotated[str, typer.Argument(metavar="ID", help="A turn's or a dead letter's.")],
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show what became of a turn, and where its time went."""
    from agent_core.conversations.turns import Turns

    with command(context, config, as_json) as invocation:
        settings = invocation.settings()
        turn = invocation.with_services(lambda services: Turns(services, settings).get(turn_id))
        invocation.show(asdict(turn), "\n".join(printable(line).replace("\n", " ") for line in _lines(turn)))


def _lines(turn: Turn) -> Iterator[str]:
    verdict, bars = turn.verdict, turn.timeline or []
    yield f"{turn.kind} {turn.id} of {turn.principal}, at {turn.at}"
    yield from filter(None, [verdict.sentence, verdict.cause, verdict.next_step])
    if verdict.dead_letter:
        yield f"  laneway dead-letters retry {verdict.dead_letter}"
    if other := verdict.see or turn.part_of:
        yield f"  laneway timeline {other}"
    yield ""
    start = min((bar.at_ms for bar in bars), default=0)
    whole = max((bar.at_ms + bar.ms - start for bar in bars), default=0) or 1
    labels = ["  " * bar.inner + bar.label for bar in bars]
    room = max(map(len, labels), default=0)
    for label, bar in zip(labels, bars, strict=True):
        offset = min((bar.at_ms - start) * WIDTH // whole, WIDTH - 1)
        drawn = " " * offset + SIGNS[bar.result] * min(max(bar.ms * WIDTH // whole, 1), WIDTH - offset)
        yield f"{label:{room}}  {drawn:{WIDTH}} {bar.ms / 1000:8.3f} s  {_notes(bar)}".rstrip()
    if turn.input_tokens or turn.output_tokens:
        yield ""
        yield f"In all: {_spent(turn.input_tokens, turn.output_tokens, turn.cost_usd)}"


def _notes(bar: Bar) -> str:
    if bar.input_tokens is None:
        return bar.detail
    return f"{_spent(bar.input_tokens, bar.output_tokens or 0, bar.cost_usd)}. {bar.detail}"


def _spent(sent: int, made: int, usd: float | None) -> str:
    from agent_core.models.spent import dollars

    return f"{sent:,} tokens in, {made:,} out, {'price unknown' if usd is None else dollars(usd)}"
