"""Writes a reply or a notification as a mail in text and HTML."""

import html
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import formatdate
from urllib.parse import quote, urlencode

import orjson

from gateway.channels.email import threads
from gateway.channels.email.reading.history import REPLY_PREFIX
from gateway.channels.email.reading.letter import one_line
from gateway.channels.protocol import Outgoing

SUBJECT_CHARS = 70
HOW_TO_ANSWER = "Reply with one of these as the first line:"
# Headers are written as they are set. Refolding would encode a long id, and decode what a subject holds.
_POLICY = policy.SMTP.clone(refold_source="none", cte_type="7bit")


def compose(message: Outgoing, address: str, message_id: str) -> bytes:
    route = orjson.loads(message.to.route) if message.to.route else None
    subject = _reply_subject(route["subject"]) if route else _own_subject(message.plain)
    headers = {
        "From": address,
        "To": message.to.chat,
        "Subject": _encoded(subject),
        "Date": formatdate(usegmt=True).replace("GMT", "+0000"),
        "Message-ID": message_id,
        "Auto-Submitted": "auto-replied" if route else "auto-generated",
        "X-Auto-Response-Suppress": "All",
    }
    if route:
        headers["In-Reply-To"] = route["parent"]
        headers["References"] = "\n ".join(filter(None, [*route["references"], route["parent"]]))
    mail = EmailMessage(_POLICY)
    for name, value in headers.items():
        if value:
            mail.set_raw(name, value)

    text, markup = message.plain, message.text
    if message.buttons:
        text += f"\n\n{HOW_TO_ANSWER}"
        markup += f"<br>\n<br>\n{HOW_TO_ANSWER}"
    for button in message.buttons:
        answer = threads.tagged(_reply_subject(subject), message.to.thread)
        fields = urlencode(
            {"subject": answer, "body": button.text, "in-reply-to": message_id}, quote_via=quote
        )
        link = html.escape(f"mailto:{quote(address, safe='@')}?{fields}")
        text += f"\n{button.text}"
        markup += f'<br>\n<a href="{link}">{html.escape(button.label)}</a>: {html.escape(button.text)}'
    mail.set_content(text, cte="quoted-printable")
    page = f'<!DOCTYPE html>\n<html><body><div dir="auto">{markup}</div></body></html>'
    mail.add_alternative(page, subtype="html", cte="quoted-printable")
    return mail.as_bytes()


def _reply_subject(subject: str) -> str:
    while prefix := REPLY_PREFIX.match(subject):
        subject = subject[prefix.end() :]
    return f"Re: {subject}".strip()


def _own_subject(text: str) -> str:
    line = one_line(text.strip().partition("\n")[0], SUBJECT_CHARS + 1)
    return line if len(line) <= SUBJECT_CHARS else line[:SUBJECT_CHARS].rsplit(" ", 1)[0] + "…"


def _encoded(subject: str) -> str:
    is_plain = subject.isascii() and subject.isprintable() and "=?" not in subject
    return Header(subject, "us-ascii" if is_plain else "utf-8", header_name="Subject").encode()
