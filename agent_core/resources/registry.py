"""A principal's resources, whichever feature holds them: one list, one way to read, one feed of changes."""

import asyncio
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote

from agent_core.errors import InvalidInput, NotFound
from agent_core.resources.family import SCHEME, Family, Listed, uri_of
from agent_core.safety.redaction import Redactor
from agent_core.skills.audit import Audit, AuditEntry
from agent_core.text import to_json

AUDITED_AS = "resources/read"
PAGE_SIZE = 100
MAX_URI_CHARS = 2000
MAX_TITLE_CHARS = 80


@dataclass(frozen=True)
class Resource:
    uri: str
    title: str
    description: str
    media_type: str


class Resources:
    def __init__(self, families: Sequence[Family], audit: Audit, redact: Redactor) -> None:
        self.families = {family.name: family for family in families}
        self._audit = audit
        self._redact = redact

    async def page(self, principal: str, cursor: str | None) -> tuple[list[Resource], str | None]:
        """A cursor is a family and a place in it. It names no principal, so a borrowed one shows nothing."""
        names = list(self.families)
        name, _, place = (cursor or names[0]).partition(":")
        if name not in names or (place and not self.families[name].place.fullmatch(place)):
            raise InvalidInput("That cursor did not come from this list.")
        found: list[Resource] = []
        for family in [*self.families.values()][names.index(name) :]:
            if len(found) >= PAGE_SIZE:
                return found, family.name
            listed, following = await family.page(principal, place or None, PAGE_SIZE - len(found))
            found += await asyncio.to_thread(self._shown, family, listed)
            if following:
                return found, f"{family.name}:{following}"
            place = ""
        return found, None

    async def read(self, principal: str, uri: str) -> tuple[str, str]:
        """Its text and its media type. Another principal's is as absent as one that never was."""
        if located := self._locate(uri):
            family, item, query = located
            if (text := await family.read(principal, item, dict(parse_qsl(query)))) is not None:
                await self._note_reading(principal, uri)
                return await asyncio.to_thread(self._redact, text), family.media_type
        raise NotFound("You have no resource with that URI.")

    def canonical(self, uri: str) -> str | None:
        """As `change` would spell it."""
        located = self._locate(uri)
        return uri_of(located[0].name, located[1]) if located else None

    def change(self, published: str) -> tuple[bool, list[str]]:
        """Whether a published change added to the list, and the URIs whose content it altered."""
        name, is_new, details = [*published.split(" ", 2), "", ""][:3]
        items = self.families[name].items_in(details) if name in self.families else []
        return is_new == "1", [uri_of(name, item) for item in items]

    async def _note_reading(self, principal: str, uri: str) -> None:
        entry = AuditEntry(
            principal=principal,
            skill=AUDITED_AS,
            decision="allowed",
            outcome="ok",
            conversation=None,
            call_id=secrets.token_hex(12),
            arguments=to_json({"uri": self._redact(uri)}),
        )
        await self._audit.note(entry)

    def _locate(self, uri: str) -> tuple[Family, str, str] | None:
        path, _, query = uri.removeprefix(SCHEME).partition("?")
        name, _, item = path.partition("/")
        if uri.startswith(SCHEME) and len(uri) <= MAX_URI_CHARS and name in self.families and item:
            return self.families[name], unquote(item), query
        return None

    def _shown(self, family: Family, listed: list[Listed]) -> list[Resource]:
        """Scrubbed before the cut, which could leave half a secret."""
        return [
            Resource(
                uri_of(family.name, each.item),
                _heading(self._redact(each.title)) or each.item,
                each.description,
                family.media_type,
            )
            for each in listed
        ]


def _heading(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= MAX_TITLE_CHARS else f"{line[:MAX_TITLE_CHARS]}…"
