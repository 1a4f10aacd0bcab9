"""A git address as people paste it, and the form of it that may be shown and stored."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from agent_core.errors import InvalidInput
from agent_core.safety.redaction import MASK

PROTOCOLS = ("https", "http", "ssh", "git", "file")
_SCP_FORM = re.compile(r"\w[\w.-]*@\w[\w.-]*:[^:@]+")
# A page of GitHub's, or with the dash of GitLab's.
_PAGE = re.compile(r"(/[^/]+/[^/]+|/.+?/-)/(tree|blob)/(.+)")


@dataclass(frozen=True)
class Address:
    """`page` is the REF/PATH of a web page. A ref may hold slashes, so only the server can divide it."""

    url: str = field(repr=False)
    shown: str
    page: str = ""
    credentials: tuple[str, ...] = field(default=(), repr=False)

    def scrub(self, text: str) -> str:
        text = text.replace(self.url, self.shown)
        for credential in sorted(self.credentials, key=len, reverse=True):
            text = re.sub(rf"(?<!\w){re.escape(credential)}(?!\w)", MASK, text)
        return text


def parse_address(source: str) -> Address | None:
    """None if it does not look like one. No error quotes it, since it may hold a password."""
    source = source.strip()
    if _SCP_FORM.fullmatch(source):
        return Address(source, source)
    if not re.match(r"[\w+.-]+:(//|:)", source):
        return None
    if source.partition("://")[0] not in PROTOCOLS:
        raise InvalidInput(f"A git address starts with {', '.join(f'{name}://' for name in PROTOCOLS)}.")
    try:
        parts = urlsplit(source)
        _ = parts.port
    except ValueError:
        raise InvalidInput("That is not a valid address. Percent-encode symbols in its password.") from None

    login, _, host = parts.netloc.rpartition("@")
    path, page = parts.path.rstrip("/"), ""
    if parts.scheme.startswith("http") and (match := _PAGE.fullmatch(path)):
        path, page = match[1].removesuffix("/-"), unquote(match[3])
        page = page.rpartition("/")[0] if match[2] == "blob" else page
    url = f"{parts.scheme}://{parts.netloc}{path}"
    if parts.scheme == "ssh" and parts.password is None:
        return Address(url, url)
    # A token often stands in the place of the user.
    written = [login, *login.split(":", 1)]
    credentials = {spelling for part in written if part for spelling in (part, unquote(part))}
    return Address(url, f"{parts.scheme}://{host}{path}", page, tuple(credentials))
