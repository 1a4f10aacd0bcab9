"""A gateway at a given address, and the token for it."""

import hashlib
import os
import re
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path

import httpx2
import typer
from yarl import URL

from agent_core.errors import InvalidInput, SetupError
from gateway.cli.chat.files import chat_folder, private
from gateway.cli.chat.link import Access
from gateway.cli.chat.refusals import HTTP_SECS, refusal_of, unreachable
from gateway.cli.mcp_clients import warn_if_unencrypted, whole_path
from gateway.mcp.bridge.access import TOKEN, TOKEN_VARIABLE, endpoint_of, is_local, read_token

MAKE_A_TOKEN = "laneway token create owner --scope chat"
GET_A_CODE = "`laneway pair` on the gateway's machine gives a code"


def remote_gateway(
    address: str, code: str | None, token_file: Path | None, *, may_ask: bool
) -> AbstractAsyncContextManager[Access]:
    url = endpoint_of(address).parent
    warn_if_unencrypted(url)
    # One file for each address, so that no gateway is sent another's token.
    kept = chat_folder() / f"{hashlib.sha256(str(url).encode()).hexdigest()[:16]}.token"
    if code is not None:
        token = _pair(url, code, kept)
    elif token_file or os.environ.get(TOKEN_VARIABLE):
        token = read_token(token_file and whole_path(token_file), MAKE_A_TOKEN)
    elif kept.exists():
        token = read_token(kept, MAKE_A_TOKEN)
    elif may_ask:
        token = _pair(url, typer.prompt(f"{GET_A_CODE}.\nPairing code", err=True), kept)
    else:
        raise SetupError(f"There is no token for {url}. Set {TOKEN_VARIABLE}, or pass --code: {GET_A_CODE}.")
    return _at(url, token)


@asynccontextmanager
async def _at(url: URL, token: str) -> AsyncIterator[Access]:
    async def find(lost_at: float | None) -> URL:
        return url

    yield Access(token, find, if_refused=f"To pair again, pass --code: {GET_A_CODE}.")


def _pair(url: URL, code: str, kept: Path) -> str:
    if not re.fullmatch(r"[0-9]{6}", code := "".join(code.split())):
        raise InvalidInput(f"A pairing code has six digits. {GET_A_CODE}.")
    try:
        reply = httpx2.post(
            str(url / "pair"),
            headers={"X-Pairing-Code": code},
            timeout=HTTP_SECS,
            trust_env=not is_local(url),
        )
    except httpx2.HTTPError as error:
        raise unreachable(url, error) from None
    if reply.status_code != httpx2.codes.OK or not (token := TOKEN.search(reply.text)):
        raise refusal_of(reply.status_code, reply.content)
    with private(kept, "w") as file:
        file.write(token[0])
    return token[0]
