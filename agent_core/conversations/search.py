"""Pages of conversations, all or those that match. Each call looks at a bounded number."""

import asyncio
from dataclasses import dataclass, replace

from agent_core.conversations.listing import EXCERPT_CHARS, Conversation, Listing, Position, channel_of
from agent_core.conversations.turns import Turns, excerpt
from agent_core.memory.entries import Book, Corpus
from agent_core.services import Services
from agent_core.sessions.titles import own_words
from agent_core.store.keys import as_address

LOOKED_AT_ONCE = 250
MAX_LOOKED_AT = 2000
MAX_BOOKS = 25
MAX_HITS = 20


@dataclass(frozen=True)
class Wanted:
    words: str = ""
    principal: str = ""
    channel: str = ""

    def admits(self, found: Conversation) -> bool:
        return self.channel in ("", found.channel) and self.principal in ("", *found.principals)

    def matches(self, found: Conversation) -> bool:
        shown = " ".join(
            [*found.principals, found.channel, found.place, found.title, found.excerpt]
        ).casefold()
        return self.admits(found) and all(
            word in shown or as_address(word).casefold() in shown for word in self.words.casefold().split()
        )


@dataclass(frozen=True)
class Found:
    """A page may be short, or empty, and still have a `next`. `in_messages` comes with the first."""

    conversations: list[Conversation]
    in_messages: list[Conversation]
    next: str | None


class Search:
    def __init__(self, services: Services, turns: Turns) -> None:
        self._services = services
        self._listing = Listing(services)
        self._turns = turns

    async def page(self, wanted: Wanted, cursor: str | None, size: int) -> Found:
        wanted = replace(wanted, principal=as_address(wanted.principal))
        if by_id := await self._by_turn(wanted.words.strip().lower()):
            return Found(await self._judged(by_id), [], None)
        found, owners, following = await self._walk(wanted, Position.parse(cursor) if cursor else None, size)
        in_messages = []
        if wanted.words.strip() and not cursor:
            listed = {each.id for each in found}
            in_messages = [each for each in await self._in_messages(wanted, owners) if each.id not in listed]
        return Found(await self._judged(found), in_messages, following.cursor if following else None)

    async def _by_turn(self, job_id: str) -> list[Conversation]:
        """A delivery's id finds the turn whose reply it is."""
        job = await self._services.lanes.find(job_id)
        if job and job.follows:
            job = await self._services.lanes.find(job.follows)
        if not job:
            return []
        return [
            replace(each, turn=job.top) for each in (await self._listing.describe([job.top_lane])).values()
        ]

    async def _walk(
        self, wanted: Wanted, before: Position | None, size: int
    ) -> tuple[list[Conversation], list[str], Position | None]:
        """Also the principals that it came by, the last active first, and where to go on."""
        step = size + 1 if wanted == Wanted() else LOOKED_AT_ONCE
        found: list[Conversation] = []
        owners: list[str] = []
        for _ in range(MAX_LOOKED_AT // LOOKED_AT_ONCE):
            positions = await self._listing.newest(before, step)
            lanes = [each.lane for each in positions if wanted.channel in ("", channel_of(each.lane))]
            described = await self._listing.describe(lanes)
            owners += (each.principal for each in described.values())
            for position in positions:
                if (each := described.get(position.lane)) and wanted.matches(each):
                    if len(found) == size:
                        return found, owners, before
                    found.append(each)
                before = position
            if len(positions) < step:
                return found, owners, None
            # Many may have expired, such as a burst of one-off calls.
            step = LOOKED_AT_ONCE
        return found, owners, before

    async def _in_messages(self, wanted: Wanted, owners: list[str]) -> list[Conversation]:
        """The index of messages is by principal, so without one it is asked for those last active."""
        names = [wanted.principal] if wanted.principal else list(dict.fromkeys(owners))[:MAX_BOOKS]
        books = [Book(name, Corpus.MESSAGES) for name in names if name]
        hits = (await self._services.memory.search.with_repeats(books, wanted.words, MAX_HITS))[:MAX_HITS]
        directory = self._services.sessions.directory
        sessions = await asyncio.gather(
            *(directory.by_id(hit.book.scope, hit.entry.get("source", "")) for hit in hits)
        )
        described = await self._listing.describe(list({each.lane for each in sessions if each}))
        found: dict[str, Conversation] = {}
        redact = self._services.redact
        for hit, session in zip(hits, sessions, strict=True):
            if session and (each := described.get(session.lane)) and wanted.channel in ("", each.channel):
                text = excerpt(own_words(hit.entry["text"]), redact, EXCERPT_CHARS)
                title = redact.known_only(session.title)
                each = replace(each, principal=session.owner, title=title, excerpt=text, turn=None)
                found.setdefault(session.id, replace(each, session=session.id))
        return list(found.values())

    async def _judged(self, found: list[Conversation]) -> list[Conversation]:
        verdicts = await asyncio.gather(*(self._turns.verdict(each.turn or "") for each in found))
        return [replace(each, verdict=verdict) for each, verdict in zip(found, verdicts, strict=True)]
