"""What the web skills share: an egress failure as a skill's error, and an answer's body as text."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager

from agent_core.egress.client import Response
from agent_core.egress.errors import EgressError
from agent_core.skills.protocol import SkillError
from agent_core.text import well_formed

HTML = ("text/html", "application/xhtml+xml")
TEXT = re.compile(r"text/.*|.*[/+-](json|ndjson|xml|yaml|toml|javascript|urlencoded)")
CHARSET_IN_MARKUP = re.compile(rb"<(?:meta\b[^>]*charset|\?xml\b[^>]*encoding)\s*=\s*[\"']?([\w-]+)", re.I)
# On the web the first two names mean Windows-1252. The third may come with a byte order mark.
AS_BROWSERS_READ = {"iso8859-1": "cp1252", "ascii": "cp1252", "utf-8": "utf-8-sig"}
# Python has codecs by these names, and some take quadratic time.
NOT_CHARSETS = ("punycode", "idna", "unicode-escape", "raw-unicode-escape")


@contextmanager
def egress_errors_as_skill_errors() -> Iterator[None]:
    try:
        yield
    except EgressError as error:
        raise SkillError(error.message).doubting(error.may_have_arrived) from None


def is_text(response: Response) -> bool:
    return bool(TEXT.fullmatch(response.media_type)) if response.media_type else b"\0" not in response.body


def text_of(response: Response) -> str:
    charset = response.charset
    is_markup = response.media_type.endswith(("html", "xml"))
    if not charset and is_markup and (declared := CHARSET_IN_MARKUP.search(response.body[:2048])):
        charset = declared[1].decode()
    try:
        codec = codecs.lookup(charset or "utf-8").name
        if codec in NOT_CHARSETS:
            raise LookupError
        return well_formed(response.body.decode(AS_BROWSERS_READ.get(codec, codec), "replace"))
    except (LookupError, ValueError):
        raise SkillError(f"The answer (status {response.status}) is in an unknown charset.") from None
