"""What every transport calls to send a message to the agent, or to stop a turn."""

from dataclasses import replace

from agent_core.errors import LanewayError, Unavailable
from agent_core.identity.principals import Principal
from agent_core.lanes.jobs import Dedupe, NewJob
from agent_core.lanes.lanes import Lanes
from agent_core.lanes.worker import Submission, Worker
from agent_core.providers.model import Model
from agent_core.providers.settings import HOW_TO_SET_UP
from agent_core.turn.commands import HELP, Command, parse_command, reply_frame, status_text
from agent_core.turn.inbound import Inbound, conversation_of

KIND = "turn"


class NoProvider(Unavailable):
    code = "no_provider"

    def __init__(self) -> None:
        super().__init__(HOW_TO_SET_UP, retry_after=60)


class Chat:
    def __init__(self, worker: Worker, lanes: Lanes, model: Model | None) -> None:
        self._worker = worker
        self._lanes = lanes
        self._model = model

    async def send(
        self, principal: Principal, message: Inbound, dedupe_secs: int, refusal: LanewayError | None = None
    ) -> Submission:
        """`refusal` is raised, unless the message is a repeat or a /stop that has a turn to stop."""
        key = message.idempotency_key
        job = NewJob(
            lane=conversation_of(principal.name, message.session),
            kind=KIND,
            owner=principal,
            payload={"text": message.text, "streamed": message.streamed},
            dedupe=Dedupe(key, message.text, dedupe_secs) if key else None,
        )
        command = parse_command(message.text)
        if command is None and self._model is None:
            refusal = NoProvider()
        # /new waits its turn, so that the messages before it stay in the old session.
        if command not in (None, Command.NEW):
            job = await self._answer_at_once(job, message, command)
        return await self._worker.submit(job, None if job.stops else refusal)

    async def stop(self, conversation: str) -> bool:
        """Whether there was a turn to stop."""
        if first := (await self._lanes.peek(conversation)).first_job:
            await self._lanes.stop(conversation, first)
        return first is not None

    async def _answer_at_once(self, job: NewJob, message: Inbound, command: Command | None) -> NewJob:
        if command is Command.HELP:
            return replace(job, result=reply_frame(message.text, HELP))
        lane = await self._lanes.peek(job.lane)
        if command is Command.STOP:
            which = "the running turn" if lane.running else "the turn that was about to run"
            reply = f"Stopped {which}." if lane.first_job else "No turn is running."
            return replace(job, result=reply_frame(message.text, reply), stops=lane.first_job)
        reply = status_text(message.session, job.owner.name, job.owner.role, self._model, lane)
        return replace(job, result=reply_frame(message.text, reply))
