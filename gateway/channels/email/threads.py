"""Which of its sender's conversations a mail belongs to.

Our Message-IDs name their thread, so an answer to one finds its way with nothing stored. A sender who makes
one up reaches only a thread of their own.
"""

import hashlib
import re

from gateway.channels.email.reading.letter import Letter

# The conversation that has no thread, to which notifications belong.
MAIN = "main"
_NAME = rf"[0-9a-f]{{16}}|{MAIN}"
_OUR_ID = re.compile(rf"<[0-9a-f]+\.({_NAME})\.laneway@")
_TAG = re.compile(rf" ?\[#({_NAME})\]")


def message_id(key: str, thread: str | None, address: str) -> str:
    return f"<{key}.{_name(thread)}.laneway@{address.rpartition('@')[2]}>"


def tagged(subject: str, thread: str | None) -> str:
    """For a mailto link, from which most mail programs take no In-Reply-To."""
    return f"{untagged(subject)} [#{_name(thread)}]"


def untagged(subject: str) -> str:
    return _TAG.sub("", subject)


def thread_of(letter: Letter, key: str) -> str | None:
    root = next(iter(letter["references"]), letter["message_id"] or key)
    name = named_thread(letter) or hashlib.sha256(root.encode()).hexdigest()[:16]
    return None if name == MAIN else name


def named_thread(letter: Letter) -> str | None:
    """None unless the mail follows one of ours."""
    matches = [*map(_OUR_ID.match, reversed(letter["references"])), _TAG.search(letter["subject"])]
    return next((match[1] for match in matches if match), None)


def _name(thread: str | None) -> str:
    return thread if thread and re.fullmatch(_NAME, thread) else MAIN
