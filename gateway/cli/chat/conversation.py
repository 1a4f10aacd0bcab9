"""The chat in a terminal: joins the keyboard, the link and the transcript."""

import asyncio
import time
from collections import deque
from contextlib import suppress

from prompt_toolkit.document import Document

from agent_core.errors import LanewayError
from agent_core.models.spent import dollars
from agent_core.text import MAX_TEXT_BYTES, Json
from agent_core.turn.chat import NoProvider
from agent_core.turn.commands import MEANINGS, Command, parse_command
from gateway.cli.chat.approving import Approving
from gateway.cli.chat.editing import FirstWord, PrivateHistory
from gateway.cli.chat.files import chat_folder
from gateway.cli.chat.link import BACK, LAST_FRAMES, LOST, Link, Turn
from gateway.cli.chat.screen import Screen
from gateway.cli.chat.transcript import Transcript

TICK_SECS = 0.08
EXIT = "/exit"
KEYS = "/help lists the commands. Alt-Enter adds a line, Ctrl-C stops a turn, Ctrl-D leaves."


async def converse(link: Link) -> None:
    if link.status and link.status["model"] is None:
        raise NoProvider
    await Conversation(link).run()


class Conversation:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._screen = Screen(self, PrivateHistory(chat_folder() / "history"), FirstWord(self._words))
        self._transcript = Transcript(self._screen.write)
        self._approving = Approving(link, self._screen, self._transcript)
        # Messages wait here and not in the gateway, so that Ctrl-C can hand them back.
        self._waiting = deque[str]()
        self._turn: Turn | None = None
        self._to_stop: set[str] = set()
        self._stopping = self._offline = False
        self._last_own_turn: str | None = None
        self._stirred = asyncio.Event()
        self._answered_by: str | None = None
        self._tokens, self._cost_usd, self._unpriced = 0, 0.0, False

    async def run(self) -> None:
        link = self._link
        earlier = f", {count} earlier messages" if (count := link.greeting["message_count"]) else ""
        self._transcript.note(f"Laneway at {link.url}, session {link.session}{earlier}\n{KEYS}")
        self._transcript.space()
        loops = (self._show_frames, self._keep_up, self._keep_stopping, self._approving.keep_asking)
        prompt = self._screen.app.run_async(handle_sigint=False, set_exception_handler=False)
        tasks = [asyncio.create_task(work) for work in (prompt, *(loop() for loop in loops))]
        try:
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            with suppress(EOFError):
                ended.pop().result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        self._transcript.close()
        if self._turn:
            self._transcript.note(
                "The turn was not stopped. It goes on while a gateway runs, and answers in the session."
            )

    def on_message(self, text: str) -> bool:
        """False leaves it in the editor."""
        if len(text.encode()) > MAX_TEXT_BYTES:
            self._transcript.note(f"The message is larger than the limit of {MAX_TEXT_BYTES} bytes.", "red")
            return False
        if text.strip().lower() in (EXIT, "/quit"):
            self._screen.leave()
        elif self._turn and parse_command(text) is Command.STOP:
            self._stopping = True
        else:
            self._waiting.append(text)
        self._stirred.set()
        return True

    def on_answer(self, text: str) -> None:
        self._approving.answer(text)

    def on_interrupt(self) -> None:
        draft, request = self._screen.draft, self._approving.current
        if request:
            self._to_stop.add(request["turn_id"])
        elif not (self._turn or self._waiting):
            if not draft.text:
                self._transcript.note("No turn is running. Ctrl-D leaves.")
            draft.reset()
        if self._turn and not self._turn.sent:
            self._waiting.appendleft(self._turn.text)
            self._turn = self._link.turn = None
        self._stopping = self._turn is not None
        if self._waiting:
            draft.document = Document("\n".join(filter(None, [*self._waiting, draft.text])))
            self._waiting.clear()

    def status_line(self) -> str:
        link = self._link
        model = self._answered_by or link.status.get("model")
        parts = [model, link.agent and f"@{link.agent}", f"session {link.session}"]
        if self._tokens:
            cost = f"{dollars(self._cost_usd)} or more" if self._unpriced else dollars(self._cost_usd)
            parts += [
                f"{self._tokens:,} tokens",
                cost if self._cost_usd or not self._unpriced else "no price",
            ]
        if self._waiting:
            parts.insert(0, f"{len(self._waiting)} to send")
        return " · ".join(filter(None, [self._activity(), *parts]))

    def _activity(self) -> str:
        if self._offline:
            return "reconnecting"
        if self._stopping:
            return "stopping"
        if self._approving.current:
            return "waiting for you"
        return "working, Ctrl-C stops" if self._turn else "ready"

    def _words(self) -> dict[str, str]:
        agents = self._link.status.get("agents", [])
        named = {f"@{agent['name']}": agent["description"] or "" for agent in agents if len(agents) > 1}
        return {**{str(command): meaning for command, meaning in MEANINGS.items()}, EXIT: "leave.", **named}

    async def _keep_up(self) -> None:
        while True:
            await self._stirred.wait()
            self._stirred.clear()
            if self._waiting and not self._turn:
                self._transcript.said(text := self._waiting.popleft())
                self._turn = await self._link.send(text)
            began = time.process_time()
            self._screen.preview = self._transcript.preview()
            self._screen.app.invalidate()
            # A huge block is drawn less often, which leaves time for the keyboard.
            await asyncio.sleep(min(max(TICK_SECS, 2 * (time.process_time() - began)), 1))

    async def _keep_stopping(self) -> None:
        """By the turn's id, since the frame `stop` would end whichever turn is first in the session."""
        while True:
            await asyncio.sleep(TICK_SECS)
            if self._stopping and self._turn and self._turn.id:
                self._to_stop.add(self._turn.id)
            for turn_id in list(self._to_stop) if not self._offline else ():
                try:
                    await self._link.call("DELETE", "turns", turn_id)
                except LanewayError as error:
                    self._transcript.note(f"The turn was not stopped. {error.message}", "red")
                self._to_stop.discard(turn_id)
                self._stopping &= not (self._turn and self._turn.id == turn_id)

    async def _show_frames(self) -> None:
        while True:
            frame = await self._link.next_frame()
            kind = frame["type"]
            if kind in (LOST, BACK):
                self._offline = kind == LOST
                if self._offline and self._turn:
                    self._transcript.lose_the_thread()
            elif kind == "approval_request":
                self._approving.add(frame)
            elif frame["ours"]:
                self._transcript.show(frame)
            elif kind == "done" and frame["full_response"] and frame["turn_id"] != self._last_own_turn:
                self._transcript.aside(frame["full_response"])
            if kind in LAST_FRAMES and "turn_id" in frame:
                self._approving.drop_those_of(frame["turn_id"])
            if kind in LAST_FRAMES and frame["ours"]:
                await self._end_turn(frame)
            self._stirred.set()

    async def _end_turn(self, last: Json) -> None:
        self._transcript.space()
        self._screen.preview = []
        if last.get("model"):
            self._answered_by = f"{last['model']} ({last['provider']})"
            self._tokens += last["input_tokens"] + last["output_tokens"]
            self._cost_usd += last["cost_usd"] or 0
            self._unpriced |= last["cost_usd"] is None
        elif self._turn and parse_command(self._turn.text) is Command.MODEL:
            self._answered_by = None
        self._turn, self._stopping, self._last_own_turn = None, False, last.get("turn_id")
        await self._link.ask_for_status()
