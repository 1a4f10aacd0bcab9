"""The kinds of key that a backup treats specially. Any other kind is copied as it is."""

import re

from agent_core.store.keys import Key, Slot

KEY_NAME = re.compile(r"lw:\{([^{}]+)\}:([^:]+):(.*)", re.DOTALL)

# These describe running processes, which a restored store does not have.
OF_PROCESSES = {
    Key.MARK,
    Key.NODES,
    Key.CLAIMED,
    Key.LEASE,
    Key.REFRESHING,
    Key.COOLING,
    Key.ACTIVITY,
    Key.COUNTED,
}
# A restore builds these from the queues. The times of postponed lanes travel with those lanes.
INDEXES = {Key.DUE, Key.READY, Key.ROTA, Key.WAITING, Key.LOAD}
WITH_LANES = {Key.LANE, Key.QUEUE, Key.FRAMES, Key.JOB, Key.JOURNAL, Key.DEAD, Key.SEEN}
# Totals first: its count of entries written says which of the rest belong.
WITH_NOTES = (Key.TOTALS, Key.SOURCES, Key.LAPSING, Key.NOTES, Key.POSTINGS, Key.PARTS, Key.REVISIONS)
# The first replica on a restored store makes these again, and the index of messages too.
EMBEDDINGS = {Key.SPACE, Key.UNEMBEDDED, Key.VECTORS, Key.EMBEDDED}
# Made again when they are first needed, or when a replica starts.
DERIVED = {Key.HOLDERS, Key.LISTED, Key.LINKED}
# What a start, a command or a stranger's knock leaves in a store that nobody has used.
TRACES = {
    *OF_PROCESSES,
    *DERIVED,
    Key.SCHEMA,
    Key.CODES,
    Key.MISSES,
    Key.LOCKOUT,
    Key.QUOTA,
    Key.PACE,
    Key.SPACE,
}
# Signed or sealed with the secret key, and of no use under another.
UNDER_THE_KEY = {Key.CODES, Key.LINK, Key.SECRETS, Key.LOGINS}


def pattern(kind: str = "*", name: str = "*") -> str:
    """For SCAN, in every slot."""
    return Slot("*").prefix + f"{kind}:{name}"


def slot_of(key: str) -> Slot:
    return Slot(key[key.index("{") + 1 : key.index("}")])


def kind_of(key: str) -> str:
    return key.partition("}:")[2].partition(":")[0]


def id_of(key: str) -> str:
    return key.partition("}:")[2].partition(":")[2]
