"""/memory and /forget: a person sees and erases notes, and what was said. In a group they are the group's."""

from agent_core.identity.principals import Principal, Role
from agent_core.lanes.jobs import Job
from agent_core.memory.entries import Book, Corpus
from agent_core.memory.memory import Memory
from agent_core.sessions.session import SESSION_ID
from agent_core.sessions.sessions import Sessions
from agent_core.sessions.titles import one_line
from agent_core.text import shorten
from agent_core.turn.commands import Command
from agent_core.turn.replying import group_of

ABOUT_MEMORY = (Command.MEMORY, Command.FORGET)
MAX_LISTED = 20
MAX_FOUND = 5
MAX_SHOWN_CHARS = 200
HOW_TO_FORGET = "/forget ID erases a note, and /forget all every note. /forget WORDS finds what to erase."
STILL_SAID = "I can still find what was said in a session. /forget WORDS shows which to delete."
OWNERS_ONLY = "In a group, only an owner can erase that much."


class MemoryCommands:
    def __init__(self, memory: Memory, sessions: Sessions) -> None:
        self._sessions = sessions
        self._memory = memory

    async def run(self, command: Command, job: Job, speaker: Principal) -> str:
        if "hook" in job.payload:
            return f"A hook's event cannot send {command}."
        group, words = group_of(job.payload), " ".join(job.payload["text"].split()[1:])
        book = Book(group or speaker.name, Corpus.NOTES)
        if command is Command.MEMORY:
            if not words:
                return await self._latest(book)
            return "\n".join(await self._found(book, words, "{id}: {text}")) or "No note matches that."
        if not words:
            return HOW_TO_FORGET
        may_erase_much = not group or speaker.role is Role.OWNER
        if SESSION_ID.fullmatch(words):
            return await self._delete(book.scope, words) if may_erase_much else OWNERS_ONLY
        if words.lower() in ("all", "all yes"):
            if not may_erase_much:
                return OWNERS_ONLY
            if words.lower() == "all":
                return "That erases every note, and cannot be undone. To go ahead, send: /forget all yes"
            return f"Forgot {_notes(await self._memory.notes.forget_all(book.scope))}. {STILL_SAID}"
        if await self._memory.notes.forget(book.scope, words):
            return f"Forgot that note. {STILL_SAID}"
        # The best match may be the wrong note, so words alone erase nothing.
        notes = await self._found(book, words, "Note: {text}\nTo erase it, send: /forget {id}")
        said = await self._found(
            Book(book.scope, Corpus.MESSAGES),
            words,
            "Said: {text}\nTo delete that whole session, send: /forget {session}",
        )
        return "\n".join([*notes, *said]) or "Nothing matches that."

    async def _delete(self, owner: str, session_id: str) -> str:
        if session := await self._sessions.directory.by_id(owner, session_id):
            await self._sessions.delete(session)
            return "Deleted that session. Its notes stay; /memory lists them."
        return "That session is gone already."

    async def _latest(self, book: Book) -> str:
        if not (notes := await self._memory.notes.newest_first(book.scope)):
            return "There are no notes yet. Tell me something to remember."
        lines = [f"{note['id']}: {_shown(note['text'])}" for note in notes[:MAX_LISTED]]
        heading = f"{_notes(len(notes))}, newest first. /memory WORDS searches them."
        return "\n".join([heading, *lines, HOW_TO_FORGET])

    async def _found(self, book: Book, words: str, line: str) -> list[str]:
        """Each note, or each session's best message."""
        lines: dict[str, str] = {}
        for match in await self._memory.recall.within(book, words, MAX_FOUND):
            shown = line.format_map({**match, "text": _shown(match["text"])})
            lines.setdefault(match.get("session", match["id"]), shown)
        return list(lines.values())


def _shown(text: str) -> str:
    return shorten(one_line(text), MAX_SHOWN_CHARS)


def _notes(count: int) -> str:
    return f"{count:,} note{'s' * (count != 1)}"
