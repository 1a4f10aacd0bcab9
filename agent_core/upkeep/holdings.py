"""Finds all that the store and this host's disk hold of one person."""

from dataclasses import dataclass, replace
from pathlib import Path

import orjson

from agent_core.backup.kinds import id_of, kind_of
from agent_core.errors import NotFound
from agent_core.memory.entries import Corpus
from agent_core.services import Services
from agent_core.sessions.session import Session, is_group
from agent_core.store.keys import Key
from agent_core.store.store import Store
from agent_core.text import Json
from agent_core.upkeep.access import Access, Person, person_called
from agent_core.upkeep.keyspace import Keyspace, sum_over
from agent_core.upkeep.kinds import NOBODYS
from agent_core.upkeep.names import WORKFLOW, owner_of_key
from agent_core.upkeep.turns import Turns, turns_elsewhere
from agent_core.upkeep.work import Work
from agent_core.workspace.marker import Marker
from agent_core.workspace.workspaces import folders_of


class Unknown(NotFound):
    def __init__(self) -> None:
        super().__init__("Nothing is held under that name. `laneway principals list` shows the names.")


@dataclass(frozen=True)
class Holdings:
    """`keys` have the person in their names. `files_elsewhere`: this host lacks the store's workspaces."""

    person: Person
    access: Access
    work: Work
    sessions: list[Session]
    turns: list[Turns]
    keys: list[str]
    folders: list[Path]
    files_elsewhere: bool
    counts: dict[str, int]

    def noted(self) -> Json:
        """For the audit log of an erasure. The name would be the one trace that is left."""
        return {"removed": {what: count for what, count in self.counts.items() if count}}

    @classmethod
    async def of(cls, services: Services, name: str, volume: Path) -> "Holdings":
        found = await cls.find(services, await person_called(services.store, name), volume)
        # A lane's name is no proof: `telegram:group:1` would claim the private chat of `telegram:1`.
        has_spoken = not is_group(name) and (found.work.jobs or found.turns)
        if not (has_spoken or found.keys or found.folders or any(found.access.counts().values())):
            raise Unknown
        return found

    @classmethod
    async def find(cls, services: Services, person: Person, volume: Path) -> "Holdings":
        store = services.store
        keyspace = await Keyspace.of(store, without=NOBODYS)
        runs = await _runs_in(person.name, keyspace) if is_group(person.name) else []
        person = replace(person, other_lanes=person.other_lanes | await _lanes_of(runs, services))
        everyones = [session async for session in services.sessions.all_of(None)]
        access, work = await Access.find(services, person, keyspace), await Work.find(person, keyspace)
        sessions = [session for session in everyones if session.owner in person.names]
        turns = await turns_elsewhere(services, person, keyspace, everyones)
        keys = [key for key in keyspace if owner_of_key(key) in person.names] + runs

        # Without this store's marker, a folder of that name is another store's.
        marker = Marker(volume, store)
        mark = await marker.stored()
        is_here = mark is not None and marker.matches(mark)
        pairs = [folders_of(name, volume) for name in person.names if is_here]

        audited = [key for key in keys if kind_of(key) == Key.AUDITED]
        counts = {
            **access.counts(),
            "sessions": len(sessions),
            "other_turns": sum(len(each.indexes) for each in turns),
            "notes": await entries_in(store, keys, Corpus.NOTES),
            "indexed_messages": await entries_in(store, keys, Corpus.MESSAGES),
            "knowledge_passages": await entries_in(store, keys, Corpus.KNOWLEDGE),
            "media": sum(kind_of(key) == Key.MEDIA for key in keys),
            "audit_entries": await sum_over(store, audited, lambda pipeline, key: pipeline.hlen(key)),
            "workflow_runs": sum(kind_of(key) == Key.WORKFLOW_RUN for key in keys),
            **work.counts(),
            "workspaces": sum(folder.is_dir() for folder, _ in pairs),
        }
        folders = [folder for pair in pairs for folder in pair if folder.is_dir()]
        return cls(person, access, work, sessions, turns, keys, folders, bool(mark) and not is_here, counts)


async def _runs_in(group: str, keys: Keyspace) -> list[str]:
    """A run's record is in the slot of the person who started it."""
    heads = keys.read(Key.WORKFLOW_RUN, lambda pipeline, key: pipeline.hget(key, "head"))
    return [key async for key, head in heads if orjson.loads(head)["acts_as"] == group]


async def _lanes_of(runs: list[str], services: Services) -> set[str]:
    """But for a run that another job started, which lies beside that one."""
    jobs = [await services.lanes.find(id_of(key)) for key in runs]
    return {job.lane for job in jobs if job and job.lane.startswith(f"{WORKFLOW}:") and "/" not in job.lane}


async def entries_in(store: Store, keys: list[str], corpus: Corpus) -> int:
    books = [key for key in keys if (kind_of(key), id_of(key)) == (Key.NOTES, corpus)]
    return await sum_over(store, books, lambda pipeline, key: pipeline.hlen(key))
