"""The two ways to ask the index: for the best that there is, or only for what is clearly relevant."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from agent_core.memory.candidates import Candidates, Effort, Gatherer
from agent_core.memory.entries import Book, Corpus, source_id
from agent_core.memory.index import Index
from agent_core.memory.ranking import Hit, fused, newer_first

THOROUGH = Effort(depth=200, small=1500, max_postings=8000, patience_secs=10, for_a_turn=False)
# A turn waits for this one. The patience covers loading the local model.
QUICK = Effort(depth=48, small=0, max_postings=300, patience_secs=4, for_a_turn=True)
# Someone who asks is given weaker matches than are added unasked.
LOOSER = 0.7
# Among many messages, or long passages, more are near by chance.
STRICTER = {Corpus.NOTES: 1.0, Corpus.MESSAGES: 1.15, Corpus.KNOWLEDGE: 1.25}
# The share of a query's terms that makes an entry relevant: with no vectors, and though they disagree.
SHARE, SHARE_AGAINST_VECTORS = 0.5, 0.75
# Some of the best may have lapsed, and a newer one may rank alike.
SPARE = 10


@dataclass(frozen=True)
class View:
    """The person's messages that the model sees anyway, and whether they are all of the session's."""

    session: str | None
    texts: Collection[str]
    is_whole: bool


class Search:
    def __init__(self, index: Index, gatherer: Gatherer, min_similarity: float) -> None:
        self._index = index
        self._gatherer = gatherer
        self._min_similarity = min_similarity

    async def best(self, books: Sequence[Book], query: str, limit: int) -> list[Hit]:
        # A fork holds its original's messages again, and people repeat themselves.
        distinct: dict[str, Hit] = {}
        for hit in await self.with_repeats(books, query, limit):
            distinct.setdefault(hit.entry["text"], hit)
        return list(distinct.values())[:limit]

    async def with_repeats(self, books: Sequence[Book], query: str, limit: int) -> list[Hit]:
        """Somewhat more than `limit`, the best first."""
        found = await self._gatherer.gather(books, query, THOROUGH)
        scores = fused(found, self._min_similarity * LOOSER, 2 * limit + SPARE)
        ids = defaultdict(list)
        for book, entry_id in scores:
            ids[book].append(entry_id)
        entries = await asyncio.gather(*(self._index.read(book, some) for book, some in ids.items()))
        hits = [
            Hit(book, e, scores[book, e["id"]]) for book, some in zip(ids, entries, strict=True) for e in some
        ]
        return newer_first(hits)

    async def relevant(self, books: Sequence[Book], query: str, view: View) -> list[list[Hit]]:
        """In groups, and by measures that mean the same for every query: the best match may be poor."""
        # Deep enough that the conversation at hand cannot crowd out the rest.
        effort = replace(QUICK, depth=QUICK.depth + min(2 * len(view.texts), THOROUGH.depth))
        here, readings = source_id(view.session or ""), []
        for each in await self._gatherer.gather(books, query, effort):
            scores = dict(self._relevant_in(each))
            best_first = sorted(scores, key=lambda entry_id: -scores[entry_id])
            elsewhere = [entry_id for entry_id in best_first if not entry_id.startswith(here)]
            readings.append(self._read(each.book, elsewhere, scores))
            if not view.is_whole:
                # The oldest are those that have left the view.
                readings.append(self._read(each.book, sorted(scores.keys() - elsewhere), scores))
        return await asyncio.gather(*readings)

    def _relevant_in(self, found: Candidates) -> Iterator[tuple[str, float]]:
        if found.cosines:
            enough = max(found.terms * SHARE_AGAINST_VECTORS, 2)
        else:
            enough = max(found.terms * SHARE, min(found.terms, 2), 1)
        least = self._min_similarity * STRICTER[found.book.corpus]
        for entry_id in {*found.matched, *found.cosines}:
            matched, cosine = found.matched.get(entry_id, 0), found.cosines.get(entry_id, 0)
            if matched >= enough or cosine >= least:
                yield entry_id, max(cosine, 0) + matched / max(found.terms, 1) / 2

    async def _read(self, book: Book, ids: list[str], scores: Mapping[str, float]) -> list[Hit]:
        if book.corpus is Corpus.MESSAGES:
            entries = await self._index.read(book, ids, telling=SPARE)
        else:
            entries = await self._index.read(book, ids[:SPARE])
        return newer_first([Hit(book, entry, scores[entry["id"]]) for entry in entries])
