"""The name of every key and channel. Lua scripts get theirs from here too."""

from binascii import crc_hqx
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property
from itertools import count
from urllib.parse import quote, unquote

HASH_SLOTS = 16384


class Key(StrEnum):
    """A key is `lw:{slot}:<kind>:<id>`."""

    # In any slot.
    MARK = auto()  # a write for replicas to confirm; it expires at once

    # In a shard.
    DUE = auto()  # sorted set: held or postponed lane -> when it may next be claimed; by pool, the suspects
    READY = auto()  # by principal and pool; sorted set: claimable lane -> when its first job was accepted
    ROTA = auto()  # by pool; sorted set: principal with ready lanes -> when it was last served
    QUEUE = auto()  # by lane; list of job ids, the one to run first
    LEASE = auto()  # by lane or post; hash: the holder's fence, and its last write's number, or reports
    LANE = auto()  # by lane; hash: the frame counter, the log and its window, modes, standing approvals
    FRAMES = auto()  # by lane; list of recent frames, newest first
    CONVERSATIONS = auto()  # sorted set: a lane of messages -> when it was last used
    LOG = auto()  # by the job and fence, or the copy, that began it; list of records, which keep their places
    LOGS = auto()  # by principal; sorted set, ordered by text: the logs that hold its turns
    ACTIVE_LOGS = auto()  # by principal; sorted set: the few of those that it last used -> when
    SESSION = auto()  # by log; hash: each owner's title and counts, and the window once its lane has left it
    JOB = auto()  # by job; hash
    JOURNAL = auto()  # by job; hash of what a takeover needs
    SEEN = auto()  # by the digest of lane and idempotency key; a job's id, and for a subject its version
    CLAIMED = auto()  # by worker; hash: its last claim, should the reply be lost
    WAITING = auto()  # by pool; sorted set: queued job -> when it was accepted, or found to have no worker
    LOAD = auto()  # by pool; hash: principal -> how many queued jobs are its own; one more counts each pool's
    DEAD = auto()  # sorted set: failed job -> when it expires
    APPROVAL = auto()  # by request; hash: its job, and what is asked
    APPROVALS = auto()  # sorted set: request -> when it expires
    ANSWERED = auto()  # by the digest of an owner's answer; what came of it, should it come again
    GOALS = auto()  # by principal; sorted set: a goal's job -> its number
    SCHEDULES = auto()  # by principal; sorted set: a schedule, which is its timer's journal -> its expiry
    PACE = auto()  # by chat or channel; when its sends so far are paid off
    BOARD = auto()  # by channel, account and name; JSON that a channel's replicas share, such as a rate limit
    SENT = auto()  # by channel and the platform's message id; JSON: what that message held

    # In the identity slot.
    SCHEMA = auto()  # JSON: format, shards and the secret key's fingerprint
    ROLES = auto()  # hash: principal -> role
    TOKENS = auto()  # hash: token digest, or an OAuth grant's -> JSON
    CODES = auto()  # by purpose, or none for devices; hash: pairing code digest -> JSON
    MISSES = auto()  # by address, or none for all; sorted set of failed pairing attempts
    LOCKOUT = auto()  # by address
    QUOTA = auto()  # by meter and principal; sorted set of recent charges
    ALIASES = auto()  # hash: chat identity -> its other id, if the config lists that
    PEOPLE = auto()  # hash: chat identity -> JSON: its approval and its link
    LINKED = auto()  # sorted set, ordered by text: "<principal> <chat identity>" for each link in PEOPLE
    CHAT = auto()  # by chat identity; JSON: its private chat, where its id does not tell how to write to it
    STRANGERS = auto()  # hash: chat identity -> JSON: its open request
    LINK = auto()  # by a link code's digest; hash
    NODES = auto()  # hash: replica -> JSON: its last report
    SECRETS = auto()  # hash: name -> JSON: its sealed value, and the hosts that it is bound to
    SETTINGS = auto()  # JSON: the live settings, and their version
    SETTING_CHANGES = auto()  # list, newest first and capped; JSON: who changed which live settings
    OAUTH_CODE = auto()  # by a code's digest; JSON: what it can be traded for
    OAUTH_ACCESS = auto()  # by an access token's digest; its grant
    LOGINS = auto()  # hash: remote MCP server -> JSON: its sealed OAuth tokens
    REFRESHING = auto()  # by remote MCP server; who is renewing its tokens

    # In the skills slot.
    BREAKER = auto()  # by skill; hash: its failed calls in a row, and when it admits a probe
    AUDIT = auto()  # by book (a principal's actions, or its other calls); sorted set: call -> when
    AUDITED = auto()  # by book; hash: call -> JSON
    ACTORS = auto()  # sorted set: book -> when it was last written
    WORKSPACE = auto()  # the marker of the volume that holds the workspaces
    LISTED = auto()  # set once the conversations of earlier releases have been listed
    INSTRUCTIONS = auto()  # hash: instruction skill -> JSON: its description and source
    WORKFLOWS = auto()  # hash: workflow -> JSON: its definition, and the file that it was read from
    HOLDERS = auto()  # by kind of background work; sorted set: principal that has some -> when it last did
    PACKAGE = auto()  # by instruction skill; hash: path -> content
    PERSONA = auto()  # hash: document -> JSON; a principal's memory slot has one too, for its own

    # In the models slot.
    SPENT = auto()  # by account (see models/accounts.py); hash: model -> JSON: its tokens and cost
    HOLDS = auto()  # by account; sorted set: a call's reservation -> when that call must have ended
    COOLING = auto()  # hash: the digest of a model and key -> JSON: until when it is passed over, and why

    # In the activity slot.
    ACTIVITY = auto()  # by its length and start; hash: the turns, failures, latencies and cost of that time
    COUNTED = auto()  # by process; the number of its last batch of counts

    # In a principal's memory slot.
    RECEIPT = auto()  # by call id; what a local skill did, should the call run again
    NOTES = auto()  # by corpus, or none for notes; hash: entry id -> JSON
    POSTINGS = auto()  # likewise; sorted set, ordered by term
    TOTALS = auto()  # likewise; hash: entries written, and their length in terms
    SOURCES = auto()  # likewise; hash: a document's or a session's id -> JSON
    PARTS = auto()  # likewise; sorted set, ordered by text: the ids of entries that have a source
    LAPSING = auto()  # likewise; sorted set: source -> when it expires
    SPACE = auto()  # likewise; hash: whose vectors these are, and how far a pass over all entries has come
    UNEMBEDDED = auto()  # likewise; set of entries that wait for a vector
    VECTORS = auto()  # likewise; vector set, or on a server without them a hash: entry id -> vector
    EMBEDDED = auto()  # likewise, beside such a hash; sorted set: entry id -> its vector's number
    FORGOT = auto()  # when a note was last forgotten
    PREFERENCES = auto()  # hash: its time zone, and its quiet hours
    REVISIONS = auto()  # hash: a change that reflection made to the notes -> JSON: what an undo needs
    REFLECTED = auto()  # by session; how many of its records reflection has read
    ALERTS = auto()  # sorted set: what the pulse has told lately -> when
    WORKFLOW_RUN = auto()  # by job; hash: what was run, each step, and how it ended
    WORKFLOW_RUNS = auto()  # all, or the open ones; sorted set: run -> when it began
    ATTACHED = auto()  # by job; JSON: the files that a skill returned, for its caller to fetch
    MEDIA = auto()  # by id; a photo in base64, or a document's text
    RECENT_MEDIA = auto()  # sorted set: media id -> when it was stored


class Channel(StrEnum):
    """A channel is `lw:<database>:<kind>:<id>`, since pub/sub ignores the database that was selected."""

    FRAMES = auto()  # by lane
    WAKE = auto()  # a shard with a lane to claim
    STOP = auto()  # a job to stop
    REVOKED = auto()  # the digest of a revoked token
    CHANGES = auto()  # by principal; its role, or one of its resources
    APPROVALS = auto()  # a request has been put to all owners
    SECRETS = auto()  # they have changed
    SETTINGS = auto()  # likewise
    INSTRUCTIONS = auto()  # likewise
    PERSONA = auto()  # likewise, for any of its documents
    LOGINS = auto()  # a remote MCP server whose login has changed
    COOLING = auto()  # a cool-down has begun or ended
    WORKFLOWS = auto()  # one has been added, changed or removed
    HEARTBEAT = auto()


def address(*parts: str) -> str:
    """One id from several parts. Quoting keeps any two lists of parts apart, and braces out of keys."""
    return ":".join(quote(part, safe="") for part in parts)


def as_address(typed: str) -> str:
    """People write email:ada@example.org for the identity email:ada%40example.org."""
    return address(*map(unquote, typed.split(":"))) if ":" in typed else typed


@dataclass(frozen=True)
class Slot:
    """Keys that share a hash tag, so that one script may use them together on Cluster."""

    tag: str

    @cached_property
    def prefix(self) -> str:
        return f"lw:{{{self.tag}}}:"

    def key(self, kind: Key, name: str = "") -> str:
        return f"{self.prefix}{kind}:{name}"


IDENTITY = Slot("identity")
SKILLS = Slot("skills")
MODELS = Slot("models")
ACTIVITY = Slot("activity")


def shard_slot(shard: int, shards: int) -> Slot:
    """Its tag hashes into its own part of Cluster's slots, so that masters get equal numbers of shards."""
    tags = (address("shard", f"{shard}.{salt}") for salt in count())
    return Slot(
        next(tag for tag in tags if crc_hqx(tag.encode(), 0) % HASH_SLOTS * shards // HASH_SLOTS == shard)
    )


def memory_slot(principal: str) -> Slot:
    return Slot(address("memory", principal))


def channel_prefix(database: int) -> str:
    return f"lw:{database}:"


def lua_names(source: str) -> str:
    """Lua that defines each `key.<kind>(id)` and `channel.<kind>(id)` that `source` uses."""
    tables = []
    for table, kinds, prefix in (("key", Key, "KEYS[1]"), ("channel", Channel, "ARGV[2]")):
        functions = [
            f"{kind} = function(id) return {prefix} .. '{kind}:' .. (id or '') end"
            for kind in kinds
            if f"{table}.{kind}(" in source
        ]
        tables.append(f"local {table} = {{{', '.join(functions)}}}")
    return "\n".join(tables)
