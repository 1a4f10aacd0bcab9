"""Model and skills in turn until there is an answer. Its only state is the journal."""

import asyncio
import secrets
from itertools import count
from typing import cast

import structlog
from pydantic_core import from_json

from agent_core.identity.principals import Principal
from agent_core.lanes.lease import Lease
from agent_core.media.view import MediaView
from agent_core.providers.model import Model
from agent_core.providers.protocol import Failure, ModelRequest, ProviderError
from agent_core.sessions.history import History
from agent_core.sessions.transcript import Entry, ModelStep, SkillCall, SkillResult
from agent_core.skills.journalled import call_once
from agent_core.skills.protocol import SkillContext
from agent_core.skills.toolbox import Toolbox
from agent_core.text import Json, to_json
from agent_core.turn.companion import Companion
from agent_core.turn.entries import entries_so_far, journalled_step
from agent_core.turn.settings import AgentSettings

MAX_PARALLEL_CALLS = 16
# Text is published less often when the sender is not watching, since most likely nobody is.
WATCHED_BATCH_SECS = 0.04
UNWATCHED_BATCH_SECS = 0.5
ANSWER_NOW = "\n\n[The limit on tool calls for this turn is reached. Answer now with what you have.]"
OUT_OF_STEPS = "I reached the limit of {steps} steps for one turn before I had an answer."
log = structlog.get_logger()


class ToolLoop:
    def __init__(
        self,
        lease: Lease,
        principal: Principal,
        history: History,
        model: Model,
        toolbox: Toolbox,
        agent: AgentSettings,
        media: MediaView,
        companion: Companion,
    ) -> None:
        self._lease = lease
        self._principal = principal
        self._history = history
        self._model = model
        self._toolbox = toolbox
        self._agent = agent
        self._media = media
        self._companion = companion

    async def run(self) -> ModelStep:
        for number in count():
            step = journalled_step(self._lease, number)
            if step is None:
                if number >= self._agent.max_tool_iterations:
                    break
                if number:
                    await self._companion.before_step(number)
                step = await self._ask(entries_so_far(self._lease), with_tools=True)
                if not step["calls"]:
                    return step
                self._give_unique_ids(step)
                await self._lease.record({f"step:{number}": dict(step)}, *map(_call_frame, step["calls"]))
            await self._run_calls(number, step)
        return await self._force_answer()

    async def _force_answer(self) -> ModelStep:
        *entries, last = entries_so_far(self._lease)
        # Inside the last result, because some servers refuse a user's message straight after one.
        nudged = cast(SkillResult, {**last, "text": last["text"] + ANSWER_NOW})
        step = await self._ask([*entries, nudged], with_tools=False)
        step["calls"] = []
        if not step["text"].strip():
            step["text"] = OUT_OF_STEPS.format(steps=self._agent.max_tool_iterations)
            self._stream(step["text"])
        return step

    async def _ask(self, entries: list[Entry], *, with_tools: bool) -> ModelStep:
        tools = self._toolbox.usable_by(self._principal) if with_tools else []
        had_photos = self._media.with_photos
        self._companion.clear()
        while True:
            view = await self._media.fill([*self._history.entries(), *entries])
            request = ModelRequest(self._agent.system_prompt, view, tools)
            try:
                step = await self._model.step(request, self._stream, self._reset_text)
                break
            except ProviderError as error:
                if error.failure is Failure.OVERFLOW and self._history.forget_older_half():
                    log.info("history_shortened", cause=error.detail)
                elif any(entry.get("photos") for entry in view) and _may_be_about_photos(error):
                    log.warning("photos_left_out", cause=error.detail)
                    self._media.with_photos = False
                else:
                    raise
        if had_photos and not self._media.with_photos:
            await self._companion.photos_left_out()
        return step

    async def _reset_text(self) -> None:
        self._companion.clear()
        await self._lease.reset_text()

    def _stream(self, text: str) -> None:
        self._companion.show(text)
        self._lease.stream(
            text, WATCHED_BATCH_SECS if self._lease.job.payload["streamed"] else UNWATCHED_BATCH_SECS
        )

    def _give_unique_ids(self, step: ModelStep) -> None:
        earlier = [*self._history.entries(), *entries_so_far(self._lease)]
        taken = {"", *(entry["call_id"] for entry in earlier if entry["role"] == "skill")}
        for call in step["calls"]:
            if call["id"] in taken:
                # Nine letters and digits, the only form that Mistral takes.
                call["id"] = secrets.token_hex(5)[:9]
            taken.add(call["id"])

    async def _run_calls(self, number: int, step: ModelStep) -> None:
        pending = enumerate(step["calls"])

        async def take_calls() -> None:
            for index, call in pending:
                await self._run_call(f"{number}-{index}", call)

        async with asyncio.TaskGroup() as group:
            for _ in step["calls"][:MAX_PARALLEL_CALLS]:
                group.create_task(take_calls())

    async def _run_call(self, place: str, call: SkillCall) -> None:
        job = self._lease.job
        await call_once(
            self._toolbox,
            self._lease,
            self._principal,
            place=place,
            name=call["name"],
            arguments=call["arguments"],
            context=SkillContext(
                principal=self._principal.name,
                conversation=job.lane,
                call_id=f"{job.id}-{place}",
                role=self._principal.role,
            ),
            frames=lambda output: [
                {
                    "type": "tool_result",
                    "id": call["id"],
                    "name": call["name"],
                    "output": output["text"],
                    "failed": output["failed"],
                }
            ],
        )


def _may_be_about_photos(error: ProviderError) -> bool:
    """Servers refuse them with all kinds of status and wording."""
    refusals = (Failure.BAD_REQUEST, Failure.OVERFLOW)
    return error.failure in refusals or "image" in error.detail.lower()


def _call_frame(call: SkillCall) -> Json:
    try:
        arguments = from_json(call["arguments"], allow_inf_nan=False)
        to_json(arguments)  # an integer may be too large to write again
    except (ValueError, TypeError):
        arguments = call["arguments"]
    return {"type": "tool_call", "id": call["id"], "name": call["name"], "args": arguments}
