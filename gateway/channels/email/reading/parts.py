"""Sorts a mail's MIME parts into its text and its files."""

import codecs
import re
from collections.abc import Iterator
from email.message import EmailMessage
from typing import cast
from urllib.parse import unquote

from .history import passages
from .html_text import PICTURE, as_text
from .letter import File, Passage, one_line

MAX_DEPTH = 20
MAX_BODY_CHARS = 1_000_000
MAX_KEPT_CHARS = 200_000
MAX_PASSAGES = 2000
MAX_ICON_BYTES = 4096
_EMBEDDED = re.compile(r"data:image/\w{1,10};base64,[\w+/=]+")
_META_CHARSET = re.compile(rb"""<meta[^>]+charset=["']?([\w-]+)""", re.IGNORECASE)
_NO_CONTENT = re.compile(r"application/(?:(?:x-)?pkcs7-signature|pgp-signature|pgp-keys|applefile)")
# Mail programs write these labels, and mean a wider charset or one that Python knows by another name.
_MEANT = {"us-ascii": "utf-8", "iso-8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030"}
_MEANT |= {"ks_c_5601-1987": "cp949", "euc-kr": "cp949", "shift_jis": "cp932", "windows-31j": "cp932"}
_MEANT |= {"iso-2022-jp": "iso2022_jp_ext", "windows-874": "cp874", "iso-8859-8-i": "iso-8859-8"}


def contents(mail: EmailMessage, subject: str, follows_a_mail: bool) -> tuple[list[Passage], list[File]]:
    bodies = list(_bodies(mail))
    found = passages(_text_of(bodies), subject, follows_a_mail)
    for inner in _attached_mails(mail):
        head = [f"{name}: {inner[name]}" for name in ("From", "Date", "Subject") if name in inner]
        bodies += (own := list(_bodies(inner)))
        found.append(("forwarded", "\n".join([*head, "", _text_of(own)]).strip()))

    html = "".join(_decoded(part) for part in bodies if part.get_content_subtype() == "html")
    placed = {unquote(name) for name in re.findall(r"cid:([^\s\"'>)]+)", html)}
    shown = {name for _, text in found for name in PICTURE.findall(text)}
    forwarded = any(kind == "forwarded" for kind, _ in found)
    files = []
    for number, part in enumerate(mail.walk()):
        if part.is_multipart() or _is_text(part) or _NO_CONTENT.fullmatch(part.get_content_type()):
            continue
        size, content_id = len(_bytes_of(part)), str(part.get("content-id", "")).strip("<> ")
        # A picture in the signature or the history, or an icon.
        if content_id in placed and (content_id not in shown or size <= MAX_ICON_BYTES):
            continue
        name, mime_type = one_line(part.get_filename(""), 255), part.get_content_type()[:100]
        files.append(File(number=number, name=name, mime_type=mime_type, size=size, forwarded=forwarded))
    return list(_bounded(found)), files


def _bounded(found: list[Passage]) -> Iterator[Passage]:
    """Far more than the model is shown, and little enough for the gateway's event loop to take in."""
    room = MAX_KEPT_CHARS
    for kind, text in found[:MAX_PASSAGES]:
        if words := PICTURE.sub("", text).strip()[:room]:
            room -= len(words)
            yield kind, words


def file_of(mail: EmailMessage, number: int) -> bytes:
    part = list(mail.walk())[number]
    # Mail programs label an attached text as ASCII, or as nothing, without looking at it.
    if part.get_content_maintype() == "text" and part.get_content_charset("utf-8") not in (
        "us-ascii",
        "utf-8",
    ):
        return _decoded(part).encode(errors="replace")
    return _bytes_of(part)


def _children(part: EmailMessage) -> list[EmailMessage]:
    return cast(list[EmailMessage], part.get_payload()) if part.is_multipart() else []


def _is_text(part: EmailMessage) -> bool:
    is_file = part.is_attachment() or part.get_filename()
    return part.get_content_type() in ("text/plain", "text/html", "text/watch-html") and not is_file


def _bodies(part: EmailMessage, depth: int = 0) -> Iterator[EmailMessage]:
    if depth > MAX_DEPTH:
        raise RecursionError
    if _is_text(part) and part.get_content_subtype() != "watch-html":
        yield part
    elif part.get_content_maintype() == "multipart":
        each = [list(_bodies(child, depth + 1)) for child in _children(part)]
        if part.get_content_subtype() == "alternative":
            # The last is the HTML, which marks quotes and signatures in any language and wraps no lines.
            each = [bodies for bodies in each if any(_bytes_of(body).strip() for body in bodies)][-1:]
        yield from (body for bodies in each for body in bodies)


def _attached_mails(mail: EmailMessage) -> list[EmailMessage]:
    holders = [part for part in mail.walk() if part.get_content_type() == "message/rfc822"]
    return [inner for holder in holders for inner in _children(holder)]


def _text_of(bodies: list[EmailMessage]) -> str:
    texts = []
    for part in bodies:
        text = (
            re.sub(r"\r\n?", "\n", _EMBEDDED.sub("", _decoded(part))[:MAX_BODY_CHARS])
            .replace("\0", "")
            .lstrip("\ufeff")
        )
        if part.get_content_subtype() == "html":
            text = as_text(text)
        elif str(part.get_param("format")).lower() == "flowed":
            text = _unflowed(text, str(part.get_param("delsp")).lower() == "yes")
        texts.append(text)
    return "\n".join(texts)


def _unflowed(text: str, delete_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next."""
    pieces, open_depth = [], None
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        words = line[depth:].removeprefix(" ")
        if depth != open_depth or words == "-- ":
            pieces.append("\n" + "> " * depth + (" " if not depth and words.startswith(">") else ""))
        open_depth = depth if words.endswith(" ") and words != "-- " else None
        pieces.append(words[:-1] if delete_space and open_depth is not None else words)
    return "".join(pieces)[1:]


def _bytes_of(part: EmailMessage) -> bytes:
    return cast(bytes, part.get_payload(decode=True))


def _decoded(part: EmailMessage) -> str:
    content = _bytes_of(part)
    in_page = part.get_content_subtype() == "html" and _META_CHARSET.search(content[:1024])
    label = part.get_content_charset(in_page[1].decode().lower() if in_page else "utf-8")
    try:
        codec = codecs.lookup(_MEANT.get(label, label)).name
    except LookupError:
        codec = "utf-8"
    return content.decode(codec, "replace")
