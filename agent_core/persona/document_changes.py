"""Compares each document three ways: in its file, in the store, and as they last agreed."""

from collections.abc import Mapping

from agent_core.errors import TooLarge
from agent_core.persona.documents import DOCUMENTS, MAX_DOCUMENT_BYTES, PRIVATE, SHARED, Edit
from agent_core.persona.exchange import Exchange
from agent_core.persona.texts import digest_of, tidy
from agent_core.safety.redaction import Redactor
from agent_core.sessions.session import is_group

NOTHING = digest_of("")


class DocumentChanges:
    def __init__(self, exchange: Exchange, stored: Mapping[str, str], redact: Redactor) -> None:
        self._exchange = exchange
        self._stored = stored
        self._redact = redact
        self._names = SHARED if is_group(exchange.base.principal) else DOCUMENTS

    def to_push(self) -> dict[str, Edit]:
        exchange, report, edits = self._exchange, self._exchange.report, {}
        for name in PRIVATE:
            if name in exchange.files and name not in self._names:
                report.leave_out(name, "a group's turns get none")
        for name in filter(exchange.files.__contains__, self._names):
            theirs, base = self._stored.get(name, ""), exchange.base.documents.get(name, NOTHING)
            mine = self._mine(name, theirs, base)
            if mine != theirs and digest_of(mine) == base:
                report.behind.append(name)
                continue
            if mine != theirs:
                _check_size(name, mine)
                if digest_of(theirs) != base:
                    exchange.conflicts.append(f"{name} has changed in the store")
                if mine != tidy(exchange.files[name]):
                    report.masked.append(name)
                edits[name] = Edit(old=theirs, new=mine)
                report.changed.append(name)
            exchange.base.documents[name] = digest_of(mine)
        return edits

    def to_pull(self) -> dict[str, str]:
        exchange, files = self._exchange, {}
        for name in self._names:
            theirs, base = self._stored.get(name, ""), exchange.base.documents.get(name, NOTHING)
            mine = self._mine(name, theirs, base) if name in exchange.files else None
            if mine not in (None, theirs) and digest_of(mine or "") != base:
                if digest_of(theirs) == base and not exchange.force:
                    exchange.report.kept.append(name)
                    continue
                exchange.conflicts.append(f"{name} has edits that were never pushed")
            if mine != theirs:
                files[name] = theirs and f"{theirs}\n"
                exchange.report.changed.append(name)
            exchange.base.documents[name] = digest_of(theirs)
        return files

    def _mine(self, name: str, theirs: str, base: str) -> str:
        text = tidy(self._exchange.files[name])
        if text == theirs or digest_of(text) == base:
            return text
        _check_size(name, text)
        return tidy(self._redact(text))


def _check_size(name: str, text: str) -> None:
    if (size := len(text.encode())) > MAX_DOCUMENT_BYTES:
        raise TooLarge(
            f"{name} has {size:,} bytes, and the limit is {MAX_DOCUMENT_BYTES:,}, since all of it goes into "
            "prompts. Move the rest to MEMORY.md, an instruction skill or the knowledge base."
        )
