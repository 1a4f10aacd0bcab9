"""The child program. A mail comes on standard input.

`letter AUTHSERV_ID ADDRESS...` prints a Letter as JSON, and `headers` with the same arguments one without
contents. `file NUMBER` prints a part's bytes. With the status UNWANTED it prints why, as JSON.
"""

import json
import re
import sys
from collections.abc import Sequence
from email import policy
from email.message import EmailMessage
from email.parser import BytesParser

from .letter import MAX_HEAD_BYTES, UNWANTED, Letter, Unwanted, one_line
from .parts import contents, file_of
from .screening import raw_values, sender_of

MAX_PARTS = 500
MAX_SUBJECT_CHARS = 300
MAX_REFERENCES = 10
# The standard library takes quadratic time over these, or worse.
_LONG_FIELD = re.compile(rb"(?im)^(?:from|subject|content-[a-z-]{1,20}):(?:[^\n]|\n[ \t]){4096}")
_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,250}>")


def read(raw: bytes, authserv_id: str, ours: Sequence[str], *, whole: bool = True) -> Letter:
    """Raises Unwanted. The body is not looked at unless the sender counts."""
    head = re.split(rb"\n\r?\n", raw[: MAX_HEAD_BYTES + 1], maxsplit=1)[0] + b"\n"
    if len(head) > MAX_HEAD_BYTES or _LONG_FIELD.search(head):
        raise Unwanted("unreadable", "Its headers are too long.")
    mail = BytesParser(EmailMessage, policy=policy.default).parsebytes(head, headersonly=True)
    author = sender_of(head, mail, authserv_id, ours)
    subject = one_line(mail.get("subject", ""), MAX_SUBJECT_CHARS)
    references = list(dict.fromkeys(_ids(mail, "references") + _ids(mail, "in-reply-to")[:1]))
    del references[1 : 1 - MAX_REFERENCES]
    passages, files = contents(_parsed(raw), subject, bool(references)) if whole else ([], [])
    return Letter(
        sender=author.addr_spec.lower(),
        sender_name=one_line(
            author.display_name.encode(errors="surrogateescape").decode(errors="replace"), 200
        ),
        subject=subject,
        message_id=next(iter(_ids(mail, "message-id")), None),
        references=references,
        passages=passages,
        files=files,
    )


def _ids(mail: EmailMessage, name: str) -> list[str]:
    return _MESSAGE_ID.findall(" ".join(raw_values(mail, name)))


def _parsed(raw: bytes) -> EmailMessage:
    room = iter(range(MAX_PARTS))

    class Part(EmailMessage):
        def attach(self, payload: object) -> None:
            if next(room, None) is None:
                raise Unwanted("unreadable", f"It has over {MAX_PARTS} parts.")
            super().attach(payload)  # type: ignore[arg-type]

    return BytesParser(Part, policy=policy.default).parsebytes(raw)


def main(task: str, first: str, *ours: str) -> None:
    raw = sys.stdin.buffer.read()
    try:
        if task == "file":
            sys.stdout.buffer.write(file_of(_parsed(raw), int(first)))
        else:
            print(json.dumps(read(raw, first, ours, whole=task == "letter")))
    except ImportError:
        raise
    except Exception as error:  # noqa: BLE001 - a parser that is fed a broken mail can raise nearly anything
        why = error if isinstance(error, Unwanted) else Unwanted("unreadable", f"{type(error).__name__}.")
        print(json.dumps([why.reason, why.cause, why.sender]))
        sys.exit(UNWANTED)
