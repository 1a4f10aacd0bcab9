"""Files that people share: what each is, and its download."""

import aiohttp
from yarl import URL

from agent_core.text import Json
from gateway.channels.calls import DOWNLOAD_SECS, call
from gateway.channels.errors import Refused
from gateway.channels.events import Attachment
from gateway.channels.slack.api import WebApi
from gateway.channels.slack.settings import SlackSettings

FILE_HOSTS = ("files.slack.com", "files-origin.slack.com", "files.slack-gov.com")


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
    if not is_slacks(address, str(settings.api_base)):
        raise Refused("The file is not on one of Slack's hosts, and no other gets the token.")
    token = settings.bot_token.get_secret_value()
    answer = await call(http, address, bearer=token, secs=DOWNLOAD_SECS, max_bytes=max_bytes)
    is_a_page = answer.headers.get("Content-Type", "").startswith("text/html") and mime_type != "text/html"
    if answer.status == 302 or (answer.status == 200 and is_a_page):
        raise Refused("Slack gave its sign-in page for the file. Give the app the scope files:read.")
    if answer.status != 200:
        raise answer.failure(f"The download got HTTP {answer.status}.")
    return answer.body


def is_slacks(address: str, api_base: str) -> bool:
    try:
        url = URL(address)
        origins = [URL(api_base), *(URL(f"https://{host}") for host in FILE_HOSTS)]
        return "@" not in url.raw_authority and any(
            (url.scheme, url.host, url.port) == (each.scheme, each.host, each.port) for each in origins
        )
    except ValueError:
        return False


def _address(file: Json) -> str:
    return file.get("url_private_download") or file.get("url_private") or ""
