"""laneway knowledge"""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from agent_core.text import Json, iso_time, well_formed
from gateway.cli.common import ConfigOption, Invocation, JsonOption, command
from gateway.cli.progress import progress
from gateway.cli.replay import INDENT, UNSAFE

if TYPE_CHECKING:
    from agent_core.knowledge.adding import Outcome
    from agent_core.services import Services

app = typer.Typer(no_args_is_help=True, help="Give the agent documents to recall.")
Whose = Annotated[str | None, typer.Option(help="Whose private knowledge. Default: owner.")]
Shared = Annotated[bool, typer.Option("--shared", help="The knowledge of everyone, groups included.")]
EMBEDDER_AWAY = "The embedder is away. Keywords find these now, and a replica makes their vectors later."


@app.command()
def add(
    context: typer.Context,
    targets: Annotated[list[str], typer.Argument(metavar="PATH|URL...", help="Files, folders or URLs.")],
    principal: Whose = None,
    shared: Shared = False,
    name: Annotated[str | None, typer.Option(help="What to call one file or URL in results.")] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add Markdown, text, HTML and PDF. Adding again replaces what changed."""
    from agent_core.egress.client import Egress
    from agent_core.knowledge.adding import Adder, plan_for
    from agent_core.knowledge.documents import Documents
    from agent_core.knowledge.finding import book_of
    from agent_core.knowledge.library import Library

    async def work(services: Services) -> tuple[list[Outcome], bool]:
        memory, redact = services.memory, services.redact
        # This teaches the redactor the stored secrets.
        await services.vault.read()
        plan = plan_for(targets, name, redact)
        async with Egress(invocation.settings().egress, redact.holds_secret) as egress:
            adder = Adder(Library(memory.index), Documents(egress), redact)
            with progress("Reading documents", len(plan.documents)) as advance:
                outcomes = await adder.add(book, plan, advance)
        if not any(each.passages for each in outcomes):
            return outcomes, True
        with progress("Embedding passages", sum(each.new_passages for each in outcomes) or None) as advance:
            return outcomes, await memory.vectors.fill_here(book, advance)

    with command(context, config, as_json) as invocation:
        book = book_of(principal, shared=shared)
        _report(invocation, *invocation.with_services(work))


def _report(invocation: Invocation, outcomes: list[Outcome], embedded: bool) -> None:
    report: Json = {"sources": list(map(asdict, outcomes)), "embedder_away": not embedded}
    counts = Counter(each.status for each in outcomes)
    summary = ", ".join(f"{count:,} {status}" for status, count in counts.items()) + "."
    failures = [_line(each) for each in outcomes if each.status == "failed"]
    if failures:
        report |= {"error": failures[0], "code": "not_all_added"}
    lines = [_line(each) for each in outcomes if each.status not in ("failed", "unchanged")]
    invocation.show(report, "\n".join([*lines, summary]))
    for line in failures if embedded else [EMBEDDER_AWAY, *failures]:
        typer.echo(line, err=True)
    if failures:
        raise typer.Exit(1)


def _line(outcome: Outcome) -> str:
    size = f"{outcome.passages:,} passage{'s' * (outcome.passages != 1)}"
    new = f", {outcome.new_passages:,} new" if outcome.status == "updated" else ""
    return f"{outcome.status.capitalize()}: {outcome.source}: {outcome.reason or f'{size}{new}.'}"


@app.command("list")
def list_sources(
    context: typer.Context,
    principal: Whose = None,
    shared: Shared = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List a principal's sources and the shared ones, or with --shared only those."""
    from agent_core.knowledge.finding import book_of, readable_with
    from agent_core.knowledge.library import Library, version_of
    from agent_core.memory.entries import source_id

    async def work(services: Services) -> list[Json]:
        return [
            {
                "id": source_id(source.name),
                "scope": book.scope,
                "passages": source.entries,
                "updated_at": iso_time(source.at_ms) if version_of(source) else None,
                "source": source.name,
            }
            for book in readable_with(book_of(principal, shared=shared))
            for source in await Library(services.memory.index).sources(book)
        ]

    with command(context, config, as_json) as invocation:
        invocation.show_rows(invocation.with_services(work), "There is no knowledge yet.")


@app.command()
def remove(
    context: typer.Context,
    target: Annotated[
        str,
        typer.Argument(metavar="SOURCE", help="An id or a name from the list, a file, a folder or a URL."),
    ],
    principal: Whose = None,
    shared: Shared = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Remove a source, or all those of a folder. The files stay."""
    from agent_core.knowledge.finding import book_of, sources_meant
    from agent_core.knowledge.library import Library

    async def work(services: Services) -> list[str]:
        library, book = Library(services.memory.index), book_of(principal, shared=shared)
        names = [each.name for each in await sources_meant(library, book, target, services.redact)]
        for name in names:
            await library.remove(book, name)
        return names

    with command(context, config, as_json) as invocation:
        names = invocation.with_services(work)
        invocation.show({"removed": names}, "\n".join(f"Removed: {name}" for name in names))


@app.command()
def search(
    context: typer.Context,
    query: Annotated[str, typer.Argument(help="Words, or a question.")],
    principal: Whose = None,
    shared: Shared = False,
    limit: Annotated[int, typer.Option(min=1, max=100, help="How many passages to show.")] = 5,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find passages in a principal's sources and the shared ones, or with --shared only in those."""
    from agent_core.knowledge.finding import book_of, readable_with
    from agent_core.memory.results import match_of

    async def work(services: Services) -> list[Json]:
        books = readable_with(book_of(principal, shared=shared))
        hits = await services.memory.search.best(books, well_formed(query), limit)
        return [{**match_of(hit), "scope": hit.book.scope} for hit in hits]

    with command(context, config, as_json) as invocation:
        matches = invocation.with_services(work)
        invocation.show({"results": matches}, "\n\n".join(map(_quoted, matches)) or "Nothing was found.")


def _quoted(match: Json) -> str:
    lines = [match["source"], *(INDENT + line for line in match["text"].split("\n") if line)]
    return UNSAFE.sub(" ", "\n".join(lines))
