"""Tells what a sender wrote from the history, the signature and the forwarded mail around it."""

import re
from itertools import groupby

from .letter import Passage

MAX_QUESTION_CHARS = 200
MAX_SIGNATURE_LINES = 10
MAX_MARKER_CHARS = 300
REPLY_PREFIX = re.compile(r"(?i)\s*(?:re|aw|sv|antw|odp|res|回复|答复)(?:\[\d+\])?\s*[:\uff1a]\s*")
_FORWARD_PREFIX = re.compile(r"(?i)\s*\[?(?:fwd?|wg|tr|rv|enc|vb|doorst|转发|転送)\s*[:\uff1a]")
_FORWARD_LINE = re.compile(r"(?i)-+ ?(?:forwarded|weitergeleitete) \w+.*--|begin forwarded message:")
_RULE = re.compile(r"_{10,}|-{3,} ?[^-]+ ?-{3,}")
_FIELD = re.compile(r"\*?\w[\w\s-]{0,20}[:\uff1a]")
_FROM = re.compile(r"(?i)\*?(?:from|von|de|da|van|från|fra|od|от|差出人|发件人|寄件者|보낸 사람)\s?[:\uff1a]")
_WROTE = re.compile(
    r"(?i)\b(?:wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|napisał|пишет)"
    r"|написал|写道|작성|@[\w.-]+ ?>"
)
_DATE = re.compile(r"\d{4}|\d:\d\d")
_SENT_FROM = re.compile(
    r"(?i)(?:sent from (?:my (?:\w+ )?(?:i?phone|ipad|android|galaxy|samsung|mobile)"
    r"|outlook|mail for|yahoo mail|gmail|proton mail)|get outlook for|envoyé de mon|enviado desde mi)"
    r"(?: \w+){0,3}\.?(?: ?[(<]http\S+)?|von meinem \w+ gesendet"
)


def passages(text: str, subject: str, follows_a_mail: bool) -> list[Passage]:
    is_forward = bool(_FORWARD_PREFIX.match(subject))
    is_reply = not is_forward and (follows_a_mail or bool(REPLY_PREFIX.match(subject)))
    lines = text.split("\n")
    end = next((at for at in range(len(lines)) if _begins_a_mail(lines, at, is_forward)), len(lines))
    found = _without_history(lines[:end], is_reply, mail_below=end < len(lines))
    if lines[end:] and (not is_reply or _FORWARD_LINE.fullmatch(lines[end].strip("> "))):
        found.append(
            ("forwarded", _unquoted(lines[end:]) if _is_quoted(lines[end]) else _joined(lines[end:]))
        )
    return [(kind, words) for kind, words in found if words]


def _begins_a_mail(lines: list[str], at: int, is_forward: bool) -> bool:
    """Whether all the rest is another mail, as in a forward, or in a reply from Outlook."""
    line = lines[at].strip()
    if not line or len(line) > MAX_MARKER_CHARS:
        return False
    if _is_quoted(lines[at]):
        opens_quote = not (at and _is_quoted(lines[at - 1]))
        return is_forward or (opens_quote and bool(_FORWARD_LINE.fullmatch(line.strip("> "))))
    if _FORWARD_LINE.fullmatch(line):
        return True
    if not (_RULE.fullmatch(line) or _FROM.match(line)):
        return False
    below = [each.strip() for each in lines[at + 1 : at + 9] if each.strip()][:5]
    fields = [each for each in below if _FIELD.match(each)]
    # An itinerary has a From and a To as well, but no address or subject.
    of_a_mail = any(
        re.search(r"(?i)@|^\*?(?:subject|betreff|objet|asunto)", each) for each in [line, *fields]
    )
    return len(fields) >= 2 and fields[0] == below[0] and of_a_mail


def _without_history(lines: list[str], is_reply: bool, mail_below: bool) -> list[Passage]:
    blocks = _blocks(lines)
    is_history: list[bool] = []
    for number in range(1, len(blocks), 2):
        introduced = _drop_introduction(blocks[number - 1]) if is_reply else False
        is_history.append(introduced or any(is_history[-1:]))
    own = [_without_signature(block) for block in blocks[::2]]
    answers = sum(bool(words) for words in own[1:])
    # Where the history is marked, a quote above it is one that the sender pasted.
    unmarked = is_reply and not (mail_below or any(is_history))
    found: list[Passage] = [("own", own[0])]
    for quote, history, answer in zip(blocks[1::2], is_history, own[1:], strict=True):
        if not (history or (unmarked and not answer)):
            found.append(("quoted", _joined(quote)))
        elif answer and answers > 1:
            # Among several answers, a bare "Yes" means nothing without its question.
            found.append(("quoted", _unquoted(quote).rpartition("\n\n")[2][-MAX_QUESTION_CHARS:]))
        found.append(("own", answer))
    return found


def _blocks(lines: list[str]) -> list[list[str]]:
    """The sender's lines and quoted ones by turns, with the sender's first and last."""
    blocks: list[list[str]] = [[]]
    for quoted, group in groupby(lines, _is_quoted):
        if not quoted:
            blocks[-1] += group
        elif len(blocks) > 1 and not _joined(blocks[-1]):
            blocks[-2] += ["", *group]
            blocks[-1].clear()
        else:
            blocks += [list(group), []]
    for above, quote in zip(blocks[::2], blocks[1::2], strict=False):
        # Apple Mail puts "On Monday, Ada wrote:" inside the quote.
        if not _drop_introduction(above[:]) and _drop_introduction(
            [first := _unquoted(quote).split("\n")[0]]
        ):
            above.append(first)
    return blocks


def _drop_introduction(lines: list[str]) -> bool:
    """Removes a last line such as "On Monday, Ada wrote:", which may be wrapped."""
    while lines and not lines[-1].strip():
        lines.pop()
    if not (lines and lines[-1].rstrip().endswith((":", "\uff1a")) and len(lines[-1]) <= MAX_MARKER_CHARS):
        return False
    above, last = ["", *lines[-2:]][-2:]
    wrapped = not _DATE.search(last) and len(above) > 40 and _DATE.search(above) and "@" in above + last
    # With no date or address, it is a sentence of the sender's.
    if not (_WROTE.search(last) and (wrapped or re.search(r"[\d@]", last))):
        return False
    del lines[-2 if wrapped else -1 :]
    return True


def _without_signature(lines: list[str]) -> str:
    for at, line in enumerate(lines):
        if line == "-- " or (line.rstrip() == "--" and len(lines) - at <= MAX_SIGNATURE_LINES):
            lines = lines[:at]
            break
    above, _, last = _joined(lines).rpartition("\n")
    return above.rstrip() if _SENT_FROM.fullmatch(last.strip()) else _joined(lines)


def _is_quoted(line: str) -> bool:
    return line.startswith(">")


def _unquoted(lines: list[str]) -> str:
    return _joined([line.removeprefix(">").removeprefix(" ") for line in lines])


def _joined(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip()
