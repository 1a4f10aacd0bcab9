"""What each kind of key is for, and how an erasure finds a person's part of it."""

from enum import Enum, auto

from agent_core.backup.kinds import id_of, kind_of
from agent_core.memory.entries import Corpus
from agent_core.store.keys import Key


class Found(Enum):
    NEVER = auto()  # it holds nothing of a principal, or only digests and ids
    BY_SLOT = auto()  # in a principal's memory slot, which goes whole
    BY_NAME = auto()  # the key's name says whose it is
    BY_CONTENT = auto()  # it has to be read
    AMONG_ROWS = auto()  # one hash for everyone: see cut_off.lua
    WITH_JOB = auto()  # see drop_jobs.lua
    WITH_SESSION = auto()  # see turns.py


# By use, since that is how `db stats` sums them up.
KINDS: dict[str, dict[Found, tuple[Key, ...]]] = {
    "transcripts": {Found.WITH_SESSION: (Key.LOG, Key.SESSION), Found.BY_NAME: (Key.LOGS, Key.ACTIVE_LOGS)},
    "notes": {Found.BY_SLOT: (Key.NOTES, Key.POSTINGS, Key.TOTALS, Key.SOURCES, Key.PARTS, Key.LAPSING)},
    "forgetting": {Found.BY_SLOT: (Key.FORGOT,)},
    "vectors": {Found.BY_SLOT: (Key.SPACE, Key.UNEMBEDDED, Key.VECTORS, Key.EMBEDDED)},
    "persona": {Found.BY_SLOT: (Key.PERSONA,)},
    "preferences": {Found.BY_SLOT: (Key.PREFERENCES,)},
    "reflection": {Found.BY_SLOT: (Key.REVISIONS, Key.REFLECTED)},
    "pulse": {Found.BY_SLOT: (Key.ALERTS,)},
    "goals": {Found.BY_NAME: (Key.GOALS,)},
    "schedules": {Found.BY_NAME: (Key.SCHEDULES,)},
    "workflows": {Found.NEVER: (Key.WORKFLOWS,), Found.BY_SLOT: (Key.WORKFLOW_RUN, Key.WORKFLOW_RUNS)},
    "media": {Found.BY_SLOT: (Key.MEDIA, Key.RECENT_MEDIA, Key.ATTACHED)},
    "jobs": {
        Found.BY_CONTENT: (Key.JOB, Key.CLAIMED),
        Found.WITH_JOB: (Key.JOURNAL, Key.QUEUE, Key.LEASE, Key.DEAD),
        Found.BY_SLOT: (Key.RECEIPT,),
    },
    "scheduling": {Found.WITH_JOB: (Key.DUE, Key.READY, Key.ROTA, Key.WAITING, Key.LOAD)},
    "conversations": {Found.BY_CONTENT: (Key.LANE, Key.CONVERSATIONS), Found.BY_NAME: (Key.FRAMES,)},
    "deduplication": {Found.NEVER: (Key.SEEN,)},
    "deliveries": {Found.BY_CONTENT: (Key.SENT,), Found.BY_NAME: (Key.PACE,), Found.NEVER: (Key.BOARD,)},
    "approvals": {Found.BY_CONTENT: (Key.APPROVAL, Key.APPROVALS, Key.ANSWERED)},
    "audit": {Found.BY_NAME: (Key.AUDIT, Key.AUDITED), Found.AMONG_ROWS: (Key.ACTORS,)},
    "access": {
        Found.AMONG_ROWS: (
            Key.ROLES,
            Key.TOKENS,
            Key.CODES,
            Key.ALIASES,
            Key.PEOPLE,
            Key.LINKED,
            Key.STRANGERS,
        ),
        Found.BY_CONTENT: (Key.LINK, Key.OAUTH_CODE, Key.OAUTH_ACCESS),
        Found.BY_NAME: (Key.QUOTA, Key.CHAT),
        Found.NEVER: (Key.MISSES, Key.LOCKOUT),
    },
    "usage": {Found.BY_NAME: (Key.SPENT, Key.HOLDS), Found.NEVER: (Key.COOLING,)},
    "overview": {Found.NEVER: (Key.ACTIVITY, Key.COUNTED), Found.AMONG_ROWS: (Key.HOLDERS,)},
    "secrets": {Found.NEVER: (Key.SECRETS, Key.LOGINS, Key.REFRESHING)},
    "settings": {Found.NEVER: (Key.SETTINGS, Key.SETTING_CHANGES)},
    "skills": {Found.NEVER: (Key.BREAKER, Key.WORKSPACE, Key.INSTRUCTIONS, Key.PACKAGE)},
    "housekeeping": {Found.NEVER: (Key.MARK, Key.LISTED, Key.SCHEMA, Key.NODES)},
}
USES: dict[str, str] = {kind: use for use, ways in KINDS.items() for kinds in ways.values() for kind in kinds}
NOBODYS = frozenset(kind for ways in KINDS.values() for kind in ways.get(Found.NEVER, ()))
# The same kinds as hold the notes hold these.
OTHER_BOOKS: dict[str, str] = {Corpus.MESSAGES: "message index", Corpus.KNOWLEDGE: "knowledge"}
# Background work keeps its state in jobs. These are by the first word of the job's kind.
USES_OF_JOBS = {
    "timer": "schedules",
    "scheduled": "schedules",
    "workflow": "workflows",
    "goal": "goals",
    "notification": "notifications",
    "held": "notifications",
    "reflection": "reflection",
    "idle": "reflection",
}


def use_of_job(kind: str) -> str | None:
    return USES_OF_JOBS.get(kind.partition("_")[0])


def use_of(key: str) -> str:
    use = USES.get(kind_of(key), "other")
    return OTHER_BOOKS.get(id_of(key), use) if use == "notes" else use
