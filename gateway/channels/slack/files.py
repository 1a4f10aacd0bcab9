"""Files that people share: what each is, and its download."""

from collections.abc import Sequence
from urllib.parse import urljoin

import aiohttp
from yarl import URL

from agent_core.text import Json
from gateway.channels.calls import DOWNLOAD_SECS, call
from gateway.channels.errors import Refused
from gateway.channels.events import Attachment
from gateway.channels.slack.api import WebApi
from gateway.channels.slack.settings import SlackSettings

DOMAINS = ("slack.com", "slack-gov.com")
# A download can be sent on to these, with an address that is signed and needs no token.
CACHES = ("slack-edge.com", "slack-files.com")
MAX_REDIRECTS = 3
HTML = "text/html"


def attachment_of(file: Json) -> Attachment:
    mime_type = file.get("mimetype") or None
    if file.get("is_external"):
        return Attachment(kind="other", name="file, which is kept outside Slack")
    if file.get("mode") in ("tombstone", "hidden_by_limit"):
        return Attachment(kind="other", name="file, which Slack no longer shows")
    # A recorded clip can have a video's type.
    spoken = file.get("subtype") == "slack_audio"
    if not spoken and (mime_type or "").startswith("video/"):
        return Attachment(kind="other", name="video")
    return Attachment(
        kind="voice" if spoken else "document",
        # In a channel that is shared with another organisation, an event may give only the id.
        ref=_address(file) or file["id"],
        name=file.get("name") or "",
        mime_type=mime_type,
        size=file.get("size"),
    )


async def download(
    attachment: Attachment, max_bytes: int, api: WebApi, http: aiohttp.ClientSession, settings: SlackSettings
) -> bytes:
    address, mime_type = attachment.ref, attachment.mime_type
    if address.isalnum():
        file = (await api.call("files.info", file=address))["file"]
        address, mime_type = _address(file), file.get("mimetype")
    token, api_base = settings.bot_token.get_secret_value(), str(settings.api_base)
    for redirects in range(MAX_REDIRECTS + 1):
        if not is_slacks(address, api_base, DOMAINS + CACHES):
            raise Refused("The file is not on one of Slack's hosts.")
        bearer = token if is_slacks(address, api_base) else None
        answer = await call(http, address, bearer=bearer, secs=DOWNLOAD_SECS, max_bytes=max_bytes)
        if 300 <= answer.status < 400:
            address = urljoin(address, answer.headers.get("Location", ""))
        elif answer.status != 200:
            raise answer.failure(f"The download got HTTP {answer.status}.")
        elif answer.headers.get("Content-Type", "").startswith(HTML) and (redirects or mime_type != HTML):
            raise Refused("Slack gave its sign-in page for the file. Give the app the scope files:read.")
        else:
            return answer.body
    raise Refused("The download was redirected too often.")


def is_slacks(address: str, api_base: str, domains: Sequence[str] = DOMAINS) -> bool:
    try:
        url, base = URL(address), URL(api_base)
        listed = any(f".{url.host}".endswith(f".{domain}") for domain in domains)
        return "@" not in url.raw_authority and (
            (url.scheme, url.host, url.port) == (base.scheme, base.host, base.port)
            or (listed and (url.scheme, url.port) == ("https", 443))
        )
    except ValueError:
        return False


def _address(file: Json) -> str:
    return file.get("url_private_download") or file.get("url_private") or ""
