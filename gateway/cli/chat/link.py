"""One session's frames over /ws/chat, across dropped connections, and one message of ours at a time."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import httpx2
import orjson
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidStatus, WebSocketException
from yarl import URL

from agent_core.errors import LanewayError, StoreUnavailable
from agent_core.text import Json, to_json
from gateway.cli.chat.refusals import HTTP_SECS, Passing, error_of, refusal_of, unreachable
from gateway.mcp.bridge.access import is_local

LAST_FRAMES = ("done", "error", "aborted")
# Not the gateway's frames: the link tells of itself with these.
LOST, BACK = "link_lost", "link_back"
STATUS_ID = "status"
MAX_FRAME_BYTES = 32 * 1024 * 1024
FIRST_PAUSE_SECS, MAX_PAUSE_SECS = 0.2, 3
BROKEN = (OSError, WebSocketException, StoreUnavailable, orjson.JSONDecodeError)


@dataclass(frozen=True)
class Access:
    """`find` is asked before each connection, and told when the last one was lost."""

    token: str = field(repr=False)
    find: Callable[[float | None], Awaitable[URL]]
    if_refused: str = ""


@dataclass
class Turn:
    text: str
    key: str = field(default_factory=lambda: secrets.token_hex(16))
    sent: bool = False
    id: str | None = None


class _Connect(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        """The token is for the address that was given."""
        return exc


class Link:
    def __init__(self, session: str, agent: str | None) -> None:
        self.session, self.agent = session, agent
        self.url: URL | None = None
        self.greeting: Json = {}
        # Empty if the gateway is too old to give it.
        self.status: Json = {}
        self.turn: Turn | None = None
        self._frames = asyncio.Queue[Json | Exception]()
        self._socket: ClientConnection | None = None
        self._http: httpx2.AsyncClient | None = None
        self._position: int | None = None
        self._caught_up = False

    @asynccontextmanager
    async def opened(self, access: Access) -> AsyncIterator[None]:
        self._access, self._headers = access, {"Authorization": f"Bearer {access.token}"}
        following = None
        try:
            await self._connect(None)
            following = asyncio.create_task(self._follow())
            yield
        finally:
            if following:
                following.cancel()
                await asyncio.wait([following])
            if self._socket:
                await self._socket.close()
            if self._http:
                await self._http.aclose()

    async def next_frame(self) -> Json:
        """Those of our own turn have `ours`."""
        if isinstance(frame := await self._frames.get(), Exception):
            raise frame
        return frame

    async def send(self, text: str) -> Turn:
        self.turn = turn = Turn(text)
        await self._offer()
        return turn

    def is_of_this_session(self, request: Json) -> bool:
        """An owner is sent other sessions' requests for approval too."""
        return bool(
            request["ours"] or "seq" in request or request["turn_id"] == self.status.get("first_turn")
        )

    async def ask_for_status(self) -> None:
        await self._write({"type": "status", "id": STATUS_ID})

    async def call(self, method: str, *path: str, body: Json | None = None) -> Json:
        assert self.url
        self._http = self._http or httpx2.AsyncClient(
            headers=self._headers,
            timeout=HTTP_SECS,
            trust_env=not is_local(self.url),
            # Calls are rare, and a kept connection may be to a gateway that has gone.
            limits=httpx2.Limits(max_keepalive_connections=0),
        )
        try:
            reply = await self._http.request(method, str(self.url.joinpath("v1", *path)), json=body)
            if reply.is_success:
                return dict(reply.json())
        except (httpx2.HTTPError, ValueError) as error:
            raise unreachable(self.url, error) from None
        raise refusal_of(reply.status_code, reply.content)

    async def _connect(self, lost_at: float | None) -> None:
        self._caught_up = False
        try:
            self.url = url = await self._access.find(lost_at)
            query = {"session_id": self.session, "agent": self.agent, "after": self._position}
            address = (url / "ws/chat").with_query({k: v for k, v in query.items() if v is not None})
            self._socket = socket = await _Connect(
                str(address.with_scheme("wss" if url.scheme == "https" else "ws")),
                additional_headers=self._headers,
                proxy=None if is_local(url) else True,
                max_size=MAX_FRAME_BYTES,
                open_timeout=HTTP_SECS,
                close_timeout=1,
            )
            async with asyncio.timeout(HTTP_SECS):
                self.greeting = orjson.loads(await socket.recv())
                if not isinstance(self.greeting, dict) or "last_seq" not in self.greeting:
                    raise LanewayError(f"What answers at {url} is not Laneway.", code="bad_gateway")
                if self._position is None:
                    self._position = self.greeting["last_seq"]
                await self.ask_for_status()
                while not await self._take(orjson.loads(await socket.recv())):
                    pass
        except InvalidStatus as error:
            refusal = refusal_of(error.response.status_code, bytes(error.response.body))
            if error.response.status_code == httpx2.codes.UNAUTHORIZED and self._access.if_refused:
                refusal.message = f"{self.url} does not know this token. {self._access.if_refused}"
            raise refusal from None
        except BROKEN as error:
            raise unreachable(self.url, error) from None

    async def _follow(self) -> None:
        try:
            while True:
                with suppress(*BROKEN, Passing):
                    assert self._socket
                    async for data in self._socket:
                        await self._take(orjson.loads(data))
                self._frames.put_nowait({"type": LOST})
                await self._reconnect()
                self._frames.put_nowait({"type": BACK})
        except Exception as error:  # noqa: BLE001 - raised again for whoever reads the frames
            self._frames.put_nowait(error)

    async def _reconnect(self) -> None:
        lost_at, pause = time.monotonic(), FIRST_PAUSE_SECS
        while True:
            self._caught_up = False
            if self._socket:
                await self._socket.close()
            await asyncio.sleep(pause)
            with suppress(Passing):
                return await self._connect(lost_at)
            pause = min(2 * pause, MAX_PAUSE_SECS)

    async def _take(self, frame: Json) -> bool:
        """Whether it answers the question about the status."""
        self._position = frame.get("seq", self._position)
        kind, gap = frame["type"], frame.get("code") == "REPLAY_GAP"
        is_status = kind == "status" or (kind == "error" and frame.get("id") == STATUS_ID)
        if kind == "status":
            self.status = frame
        if frame.get("code") == "UNAUTHORIZED" and "turn_id" not in frame:
            raise error_of(frame)
        if gap:
            await self._look_up_turn()
        else:
            self._deliver(frame)
        # The replay shows whether our message arrived. Sent again blindly, it would rerun a failed turn.
        if not self._caught_up and (gap or (self._position or 0) >= self.greeting["last_seq"]):
            self._caught_up = True
            await self._offer()
        return is_status

    def _deliver(self, frame: Json) -> None:
        ours = False
        if turn := self.turn:
            if frame["type"] == "accepted" and frame.get("id") == turn.key:
                turn.id = frame["turn_id"]
            ours = frame["turn_id"] == turn.id if "turn_id" in frame else frame.get("id") == turn.key
            if ours and frame["type"] in LAST_FRAMES:
                self.turn = None
        self._frames.put_nowait(frame | {"ours": ours})

    async def _look_up_turn(self) -> None:
        """Its last frame may be among those that are no longer stored."""
        if not (self.turn and (turn_id := self.turn.id)):
            return
        try:
            found = await self.call("GET", "turns", turn_id)
        except Passing:
            raise
        except LanewayError as error:
            found = {"status": "failed", "error": error.message, "code": error.code}
        endings = {
            "done": {"type": "done", "full_response": found.get("response", "")},
            "failed": {"type": "error", "message": found.get("error"), "code": found.get("code")},
            "cancelled": {"type": "aborted"},
        }
        if ending := endings.get(found["status"]):
            self._deliver(ending | {"turn_id": turn_id})
        for request in found.get("approvals", ()):
            self._deliver({"type": "approval_request", **request})

    async def _offer(self) -> None:
        if self._caught_up and (turn := self.turn) and not turn.id:
            turn.sent = True
            await self._write({"type": "message", "content": turn.text, "id": turn.key})

    async def _write(self, frame: Json) -> None:
        assert self._socket
        # The reader finds the socket broken too, and reconnects.
        with suppress(*BROKEN):
            await self._socket.send(to_json(frame))
