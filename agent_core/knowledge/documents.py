"""Reads a file or a URL as text."""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path, PurePath

from agent_core.children.parser import Parser
from agent_core.egress.client import Egress, Request
from agent_core.errors import InvalidInput, TooLarge
from agent_core.media import decoder
from agent_core.media.convert import CUT_NOTE, Converter
from agent_core.media.errors import Unusable
from agent_core.web import extractor
from agent_core.web.answers import HTML, is_text, text_of
from agent_core.web.fetch import ACCEPT

MAX_FILE_BYTES = 20 * 1024 * 1024
MAX_CHARS = 2_000_000
# No turn waits for this, and a whole manual takes longer than a sender's file.
PARSE_SECS = 120
NOT_TEXT = "This is binary, or text in another encoding such as UTF-16. Save text as UTF-8."
HAS_NUL = "This holds a NUL byte, as binary files and UTF-16 do. Save text as UTF-8."
TOO_LONG = f"This has more than the limit of {MAX_CHARS:,} characters of text. Split it."


class Format(Enum):
    TEXT = auto()
    MARKDOWN = auto()
    HTML = auto()
    PDF = auto()


SUFFIXES = {
    **dict.fromkeys((".txt", ".text", ".rst"), Format.TEXT),
    **dict.fromkeys((".md", ".markdown", ".mdx"), Format.MARKDOWN),
    **dict.fromkeys((".html", ".htm", ".xhtml"), Format.HTML),
    ".pdf": Format.PDF,
}
MEDIA_TYPES = {"text/markdown": Format.MARKDOWN, **dict.fromkeys(HTML, Format.HTML)}


@dataclass(frozen=True)
class Document:
    text: str
    is_markdown: bool


def format_of(path: PurePath) -> Format | None:
    return SUFFIXES.get(path.suffix.lower())


def read_file(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise InvalidInput("This is not a regular file.")
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InvalidInput(f"{error.strerror}.") from None


class Files:
    def __init__(self) -> None:
        self._converter = Converter(PARSE_SECS, PARSE_SECS)
        self._extractor = Parser(extractor.__file__, extractor.MEMORY_BYTES, PARSE_SECS, PARSE_SECS)

    async def of_file(self, data: bytes, kind: Format | None) -> Document:
        if not data:
            raise InvalidInput("This is empty.")
        if len(data) > MAX_FILE_BYTES:
            raise TooLarge(f"This is larger than the limit of {MAX_FILE_BYTES >> 20} MiB.")
        if kind is Format.PDF or data.startswith(b"%PDF-"):
            return await self._of_pdf(data)
        try:
            return await self._of_text(data.decode("utf-8-sig"), kind)
        except UnicodeDecodeError:
            raise InvalidInput(NOT_TEXT) from None

    async def _of_text(self, text: str, kind: Format | None) -> Document:
        if "\0" in text:
            raise InvalidInput(HAS_NUL)
        if kind is Format.HTML:
            text = await self._extract(text)
        if len(text) > MAX_CHARS:
            raise TooLarge(TOO_LONG)
        return Document(text, is_markdown=kind in (Format.MARKDOWN, Format.HTML))

    async def _extract(self, page: str) -> str:
        try:
            ended = await self._extractor.run(page.encode())
        except TimeoutError:
            raise InvalidInput("This page takes too long to read.") from None
        if ended.returncode:
            raise InvalidInput("This page is too complex to read.")
        return ended.stdout.decode()

    async def _of_pdf(self, data: bytes) -> Document:
        try:
            text = await self._converter.pdf(data, MAX_CHARS)
        except Unusable as error:
            if error.message == decoder.NO_TEXT:
                raise InvalidInput("This PDF holds no text. If it is a scan, run OCR on it first.") from None
            raise
        if text.endswith(CUT_NOTE):
            raise TooLarge(TOO_LONG)
        return Document(text, is_markdown=False)


class Documents(Files):
    def __init__(self, egress: Egress) -> None:
        super().__init__()
        self._egress = egress

    async def of_url(self, url: str) -> Document:
        response = await self._egress.send(Request(url, headers=ACCEPT))
        if response.status >= 300:
            raise InvalidInput(f"The site answered with status {response.status}.")
        if response.media_type == "application/pdf" or response.body.startswith(b"%PDF-"):
            return await self._of_pdf(response.body)
        if not is_text(response):
            raise InvalidInput("This is not Markdown, text, HTML or a PDF.")
        # Most servers call Markdown plain text.
        kind = MEDIA_TYPES.get(response.media_type) or format_of(PurePath(response.url.path))
        return await self._of_text(text_of(response), kind)
