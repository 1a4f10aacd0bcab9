"""Requests for approval, put to the person one at a time."""

import asyncio
import time
from contextlib import suppress

from agent_core.approvals.requests import Decision, NotPending
from agent_core.approvals.wording import summarise
from agent_core.errors import LanewayError
from agent_core.text import Json
from gateway.cli.chat.link import Link
from gateway.cli.chat.screen import Screen
from gateway.cli.chat.transcript import Transcript

# The question appears only once the request has been on the screen, and the keyboard still, for this long.
STILL_SECS = 0.8
LOOK_SECS = 1
ANSWERS = {
    **dict.fromkeys(("y", "yes"), Decision.APPROVE),
    **dict.fromkeys(("n", "no"), Decision.DENY),
    "always": Decision.ALWAYS,
}
QUESTION = "Run {tool}? Type yes, no, always (in this session) or show (all of its arguments)."


class Approving:
    def __init__(self, link: Link, screen: Screen, transcript: Transcript) -> None:
        self.current: Json | None = None
        self._link = link
        self._screen = screen
        self._transcript = transcript
        self._requests = asyncio.Queue[Json]()
        self._answers = asyncio.Queue[str]()
        self._seen: set[str] = set()
        self._ended: set[str] = set()
        self._asking: asyncio.Task[None] | None = None

    def add(self, request: Json) -> None:
        if request["request_id"] in self._seen:
            return
        self._seen.add(request["request_id"])
        if not self._link.is_of_this_session(request):
            self._transcript.request(request)
            self._transcript.note(f"It is another session's. To let it run: /approve {request['request_id']}")
        elif self._link.status.get("role", "owner") != "owner":
            self._transcript.request(request)
            self._transcript.note("It waits for an owner.")
        else:
            self._requests.put_nowait(request)

    def answer(self, text: str) -> None:
        if text in ANSWERS or text == "show":
            self._screen.ask("")
            self._answers.put_nowait(text)

    async def keep_asking(self) -> None:
        while True:
            request = await self._requests.get()
            if request["turn_id"] in self._ended:
                continue
            self.current = request
            self._transcript.request(request)
            self._asking = asyncio.create_task(self._ask(request))
            try:
                await asyncio.wait([self._asking])
            finally:
                self._asking.cancel()
            if not self._asking.cancelled():
                self._asking.result()
            self.current = None
            self._screen.ask("")

    def drop_those_of(self, turn_id: str) -> None:
        self._ended.add(turn_id)
        if self._asking and self.current and self.current["turn_id"] == turn_id:
            self._screen.ask("")
            self._asking.cancel()

    async def _ask(self, request: Json) -> None:
        while not await self._settle(request):
            pass

    async def _settle(self, request: Json) -> bool:
        path = ("approvals", request["request_id"])
        try:
            answer = await self._hear(request["tool"], path)
            if answer == "show":
                whole = (await self._link.call("GET", *path))["arguments"]
                self._transcript.request(request | {"arguments_summary": summarise(whole, path[1], None)})
                return False
            self._transcript.note(f"Your answer: {ANSWERS[answer]}")
            await self._link.call("POST", *path, body={"decision": ANSWERS[answer]})
        except LanewayError as error:
            self._screen.ask("")
            if error.code != NotPending.code:
                self._transcript.note(error.message, "red")
                return error.code == "not_an_owner"
            self._transcript.note("That request is no longer open.")
        return True

    async def _hear(self, tool: str, path: tuple[str, str]) -> str:
        """Raises if the request is answered elsewhere, expires, or goes with its turn."""
        shown_at = time.monotonic()
        # What is left in here was meant for an earlier request.
        self._answers = asyncio.Queue()
        while (secs := max(shown_at, self._screen.last_key_at) + STILL_SECS - time.monotonic()) > 0:  # noqa: ASYNC110
            await asyncio.sleep(secs)
        self._screen.ask(QUESTION.format(tool=tool))
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(LOOK_SECS):
                    return await self._answers.get()
            try:
                await self._link.call("GET", *path)
            except LanewayError as error:
                if error.code == NotPending.code:
                    raise
