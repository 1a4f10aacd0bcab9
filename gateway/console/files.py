"""Serves the console's files from memory. A path is only ever looked up among them, never on disk."""

import asyncio
import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from agent_core.errors import NotFound

STATIC = Path(__file__).with_name("static")
MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "no-cache",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With no-referrer, browsers would send "Origin: null" on the page's own writes.
    "Referrer-Policy": "same-origin",
    "X-Frame-Options": "DENY",
}


@dataclass(frozen=True)
class _File:
    content: bytes
    media_type: str
    etag: str

    @classmethod
    def of(cls, name: str, content: bytes) -> "_File":
        return cls(content, MEDIA_TYPES[Path(name).suffix], f'"{hashlib.sha256(content).hexdigest()[:20]}"')


@cache
def _read_all() -> dict[str, _File]:
    paths = sorted(path for path in STATIC.rglob("*") if path.suffix in MEDIA_TYPES)
    contents = {path.relative_to(STATIC).as_posix(): path.read_bytes() for path in paths}
    # One sheet, so that no page is drawn before its styles. The pages' come last, and so prevail.
    sheets = sorted(
        (name for name in contents if name.endswith(".css")), key=lambda name: name.startswith("pages/")
    )
    contents["all.css"] = b"\n".join(contents.pop(name) for name in sheets)
    return {name: _File.of(name, content) for name, content in contents.items()}


class ConsoleFiles:
    def __init__(self) -> None:
        self._files: dict[str, _File] = {}
        self.routes = [Route("/console", self._serve), Route("/console/{name:path}", self._serve)]

    async def _serve(self, request: Request) -> Response:
        name = request.path_params.get("name")
        if name in ("", "index.html"):
            # Addresses are relative throughout, for a proxy that serves Laneway under a path.
            return RedirectResponse("../console")
        self._files = self._files or await asyncio.to_thread(_read_all)
        if (file := self._files.get(name or "index.html")) is None:
            raise NotFound("The console has no such file.")
        headers = HEADERS | {"ETag": file.etag}
        if file.etag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        return Response(file.content, headers=headers, media_type=file.media_type)
