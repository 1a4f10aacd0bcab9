"""One reading of a URL, so that what is checked is what is requested."""

from urllib.parse import quote, urljoin, urlsplit

from yarl import URL

from agent_core.egress.addresses import Address, read_host
from agent_core.egress.errors import Blocked

MAX_URL_CHARS = 16_384
# Escapes stay as they were written, or a signed URL would break.
AS_WRITTEN = "!$%&'()*+,/:;=?@[]^|{}`"


def parse_url(text: str, base: URL | None = None) -> URL:
    if len(text) > MAX_URL_CHARS:
        raise Blocked(f"The URL is longer than the limit of {MAX_URL_CHARS} characters.")
    try:
        text = urljoin(str(base), text.strip()) if base else text.strip()
        written, url = urlsplit(text), URL(text)
        if url.scheme not in ("http", "https"):
            raise Blocked("Only URLs that start with http:// or https:// can be requested.")
        if "@" in written.netloc:
            raise Blocked("A URL may not hold a user name or a password.")
        host = str(read_host(url.raw_host or ""))
        authority = URL.build(scheme=url.scheme, host=host, port=url.explicit_port).raw_authority
        path, query, fragment = (quote(part, AS_WRITTEN, errors="surrogateescape") for part in written[2:])
    except (ValueError, IndexError):
        raise Blocked("This is not a valid URL.") from None
    return URL.build(
        scheme=url.scheme, authority=authority, path=path, query_string=query, fragment=fragment, encoded=True
    )


def destination(url: URL) -> tuple[Address | str, int]:
    """The host and port of a URL from `parse_url`."""
    assert url.raw_host
    assert url.port is not None
    return read_host(url.raw_host), url.port


def same_origin(one: URL, other: URL) -> bool:
    return one.scheme == other.scheme and destination(one) == destination(other)
