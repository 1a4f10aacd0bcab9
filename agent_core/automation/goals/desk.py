"""What a goal works with during one move: the rights of the moment, the models, and its progress."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from agent_core.automation.goals import prompts
from agent_core.automation.goals.progress import Progress, State
from agent_core.automation.goals.reading import Malformed
from agent_core.identity.principals import Principal
from agent_core.lanes.lease import Lease
from agent_core.models.chain import Chain
from agent_core.providers.protocol import Failure, ModelRequest, ProviderError
from agent_core.providers.sizes import BYTES_A_TOKEN
from agent_core.safety.redaction import Redactor
from agent_core.sessions.transcript import Entry, ModelStep, said
from agent_core.text import shorten, well_formed

T = TypeVar("T")
MAX_QUOTED_CHARS = 500


@dataclass(frozen=True)
class Desk:
    """`persona` joins the prompts whose answers act or reach the person."""

    lease: Lease
    progress: Progress
    acting: Principal
    models: Chain
    light_models: Chain
    persona: Sequence[str]
    redact: Redactor
    call_secs: float

    @property
    def state(self) -> State:
        return self.progress.state

    @property
    def room_bytes(self) -> int:
        """For a whole prompt, in the smallest of the models that may have to take it."""
        tokens = min(model.window.for_the_prompt for model in self.models.models)
        return tokens * BYTES_A_TOKEN >> self.state.overflows

    def system(self, role: str, *more: str) -> str:
        return "\n\n".join([role, *self.persona, *more])

    def opening(self, task: str, notes: Sequence[str] | None = None) -> Entry:
        notes = self.state.notes if notes is None else notes
        return {
            "role": "user",
            "text": prompts.briefing(self.lease.job.payload["goal"], self.state, notes, task),
        }

    def clean(self, text: str) -> str:
        return self.redact(well_formed(text)).strip()

    async def ask(self, request: ModelRequest, *, light: bool = False) -> ModelStep:
        """The ledger takes a call that outlasts `call_secs` for a dead replica's."""
        try:
            async with asyncio.timeout(self.call_secs):
                return await (self.light_models if light else self.models).step(request)
        except TimeoutError:
            raise ProviderError(Failure.UNREACHABLE, f"No answer in {self.call_secs:g} seconds.") from None

    async def consult(self, role: str, task: str, read: Callable[[str], T]) -> T | None:
        """None for a reply that cannot be read, which the next move asks for again. Then raises Malformed."""
        state, entries = self.state, [self.opening(task)]
        if state.malformed:
            reply, fault = state.malformed
            entries += [said(reply), {"role": "user", "text": prompts.AGAIN.format(fault=fault)}]
        step = await self.ask(ModelRequest(self.system(role), entries, []))
        reply = well_formed(step["text"])
        try:
            found = await asyncio.to_thread(read, reply)
        except Malformed as error:
            fault = f"{error} The output limit cut it short." if step.get("truncated") else str(error)
            quoted = shorten(self.clean(reply), MAX_QUOTED_CHARS) or "(nothing)"
            self.progress.trace("fault", f"{fault} The model wrote: {quoted}")
            if state.malformed:
                raise Malformed(fault) from None
            state.malformed = [quoted, fault]
            return None
        state.malformed = []
        return found
