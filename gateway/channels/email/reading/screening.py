"""Decides from the headers alone whose mail it is, and whether it may be answered."""

import re
from collections.abc import Sequence
from email.headerregistry import Address
from email.message import EmailMessage

from .letter import Unwanted, is_address
from .vouching import doubt

# Of two, a signature covers the lower, and a reader takes the upper.
_ONLY_ONCE = re.compile(rb"^(from|to|cc|subject|content-type)[ \t]*:", re.IGNORECASE | re.MULTILINE)
_ROBOTS = re.compile(r"(mailer-daemon|postmaster|(do-?not|no)[-_.]?reply)([-+].*)?@")
# Each header, with the values that mark a mail as no person's own.
_MARKS = {
    "list": {"list-id": "", "list-unsubscribe": "", "list-post": "", "precedence": "list"},
    "bounce": {"return-path": r"^<\s*>", "content-type": "^multipart/report", "x-failed-recipients": ""},
    "automatic": {
        "auto-submitted": r"^(?!no\b)",
        "precedence": "bulk|junk|auto.reply",
        "x-auto-response-suppress": r"\b(all|autoreply|dr)\b",
        "x-autoreply": "",
        "x-autorespond": "",
    },
}


def raw_values(mail: EmailMessage, name: str) -> list[str]:
    return [" ".join(value.split()) for each, value in mail.raw_items() if each.lower() == name]


def sender_of(head: bytes, mail: EmailMessage, authserv_id: str, ours: Sequence[str]) -> Address:
    """`head` is the bytes of the headers, and `ours` this mailbox's addresses. Raises Unwanted."""
    names = [name.lower() for name in _ONLY_ONCE.findall(head)]
    if len(set(names)) < len(names) or re.search(rb"\r(?!\n)", head):
        raise Unwanted("ambiguous", "It repeats a header that a mail has once, or has a stray line break.")
    author = _author(mail)
    sender = author.addr_spec.lower()
    if _untagged(sender) in map(_untagged, ours):
        raise Unwanted("own", "It is from this mailbox's own address.", sender)
    for reason, marks in _MARKS.items():
        for name, pattern in marks.items():
            if any(re.search(pattern, value.lower()) for value in raw_values(mail, name)):
                raise Unwanted(reason, f"Its header {name} says that no person sent it.", sender)
    if _ROBOTS.match(sender):
        raise Unwanted("automatic", "Nobody reads that address.", sender)
    if cause := doubt(mail.raw_items(), authserv_id, author.domain.lower()):
        raise Unwanted("unvouched", cause, sender)
    # A signature stays good when whoever got the mail sends it on to us.
    fields = ("to",) if _cc_is_unsigned(mail) else ("to", "cc")
    written_to = [each for name in fields if name in mail for each in mail[name].addresses]
    recipients = {each.addr_spec.lower() for each in written_to}
    if not {*recipients, *map(_untagged, recipients)} & set(ours):
        raise Unwanted("not_addressed", "Neither `address` nor an alias is in its To or a signed Cc.", sender)
    return author


def _author(mail: EmailMessage) -> Address:
    addresses: Sequence[Address] = mail["from"].addresses if "from" in mail else ()
    if len(addresses) == 1 and is_address(address := addresses[0].addr_spec):
        # The parser makes the best of a broken header, and the server may have made something else of it.
        spelled = re.escape(address)
        name = r'(?:"(?:[^"\\]|\\.)*+"|[^"<>])*+'
        if re.fullmatch(rf"(?:{name}<{spelled}>|{spelled})(?: ?\([^()]*\))?", raw_values(mail, "from")[0]):
            return addresses[0]
    raise Unwanted("ambiguous", "Its From header is not one plain address in ASCII.")


def _cc_is_unsigned(mail: EmailMessage) -> bool:
    """Whoever signs To signs Cc too if there is one, so one that is left out was added on the way."""
    for signature in raw_values(mail, "dkim-signature"):
        for names in re.findall(r"(?:^|;)h=([^;]*)", signature.replace(" ", "").lower()):
            if {"to", "cc"} & set(names.split(":")) == {"to"}:
                return True
    return False


def _untagged(address: str) -> str:
    local, _, domain = address.rpartition("@")
    return f"{local.partition('+')[0]}@{domain}"
