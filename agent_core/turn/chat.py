"""What every transport calls to send a message to the agent, or to stop a turn."""

from collections.abc import Sequence
from dataclasses import replace

from agent_core.approvals.requests import Approvals
from agent_core.chats.replies import Button
from agent_core.errors import LanewayError, Unavailable
from agent_core.identity.principals import Principal, Role
from agent_core.lanes.jobs import NewJob, QueueMode
from agent_core.lanes.lanes import Lanes, LaneState
from agent_core.lanes.worker import Submission, Worker
from agent_core.providers.environment import HOW_TO_SET_UP
from agent_core.text import Json
from agent_core.turn.answering import NOT_BY_WORDS, answer_request, sounds_like_an_answer
from agent_core.turn.commands import (
    AT_ONCE,
    Command,
    done_frame,
    help_text,
    parse_command,
    reply_to,
    status_text,
)
from agent_core.turn.inbound import Inbound
from agent_core.turn.model_commands import ModelCommands
from agent_core.turn.replying import is_in_group, notice
from agent_core.turn.routing import Router

KIND = "turn"
MODES = {
    QueueMode.FOLLOWUP: "each message waits for a turn of its own",
    QueueMode.COLLECT: "the messages that wait are answered together",
    QueueMode.STEER: "a message joins the running turn at its next step",
    QueueMode.INTERRUPT: "a message stops the running turn",
}


class NoProvider(Unavailable):
    code = "no_provider"

    def __init__(self) -> None:
        super().__init__(HOW_TO_SET_UP, retry_after=60)


class Chat:
    def __init__(
        self, worker: Worker, lanes: Lanes, approvals: Approvals, models: ModelCommands, router: Router
    ) -> None:
        self.agents = router.agents
        self._router = router
        self._worker = worker
        self._lanes = lanes
        self._approvals = approvals
        self._models = models

    async def send(
        self, principal: Principal, message: Inbound, dedupe_secs: int, refusal: LanewayError | None = None
    ) -> Submission:
        agent = self.agents.asked_for(message.agent)
        job = message.as_job(KIND, principal, agent.name if agent else None, dedupe_secs)
        return await self.submit(job, message.session, refusal)

    async def submit(self, job: NewJob, session: str, refusal: LanewayError | None) -> Submission:
        """`refusal` is raised, unless the message is a repeat, or stops a turn or answers its request."""
        command = parse_command(job.payload["text"])
        if command is None and not self._models.are_set_up:
            refusal = NoProvider()
        if command is Command.APPROVE or command is Command.DENY:
            # A repeat, or a key that was used for another message, must end before anything is answered.
            if twin := await self._worker.join(job):
                return twin
            answer, answered = await answer_request(self._approvals, command, job)
            job, refusal = _with_result(job, *answer), None if answered else refusal
        elif command in AT_ONCE:
            job = await self._answer_at_once(job, session, command)
        elif sounds_like_an_answer(job) and (await self._lanes.peek(job.lane)).asks:
            job = _with_result(job, NOT_BY_WORDS)
        if command:
            job = replace(job, merging=None)
        elif (pool := await self._router.pool_for(job)) != job.pool:
            job = replace(job, pool=pool)
        return await self._worker.submit(job, None if job.stops else refusal)

    async def stop(self, conversation: str) -> bool:
        """Whether there was a turn to stop."""
        if first := (await self._lanes.peek(conversation)).first_job:
            await self._lanes.stop(conversation, first)
        return first is not None

    async def status(self, conversation: str, principal: Principal) -> Json:
        """What /status and /help tell a person, for a program."""
        model = await self._models.in_use(conversation, principal.role) if self._models.are_set_up else None
        return {
            "principal": principal.name,
            "role": principal.role,
            "model": model,
            "agents": [{"name": each.name, "description": each.profile.description} for each in self.agents],
            "first_turn": (await self._lanes.peek(conversation)).first_job,
        }

    async def _answer_at_once(self, job: NewJob, session: str, command: Command) -> NewJob:
        if command is Command.HELP:
            return _answered(job, help_text(self.agents))
        lane = await self._lanes.peek(job.lane, job.speaker or "")
        if command is Command.STOP:
            return _stopping(job, lane)
        if command is Command.QUEUE:
            return _choosing_mode(job, lane)
        # A linked principal's name may be a phone number, which a group should not learn.
        you = job.payload["identity"] if is_in_group(job.payload) else job.owner.name
        model = await self._models.in_use(job.lane, job.owner.role)
        return _answered(job, status_text(session, you, job.owner.role, model, lane))


def _stopping(job: NewJob, lane: LaneState) -> NewJob:
    if not lane.first_job:
        return _answered(job, "No turn is running.")
    if lane.first_speaker != job.speaker and job.owner.role is not Role.OWNER:
        return _answered(job, "Only the person who asked, or an owner, can stop that turn.")
    which = "the running turn" if lane.running else "the turn that was about to run"
    if lane.awaited:
        which = f"the turn that waited for {lane.awaited}"
    return replace(_answered(job, f"Stopped {which}."), stops=lane.first_job)


def _choosing_mode(job: NewJob, lane: LaneState) -> NewJob:
    if job.merging is None:
        return _with_result(job, "/queue works in chats. Here each message gets a turn of its own.")
    choice = " ".join(job.payload["text"].lower().split()[1:])
    if choice in MODES:
        mode = QueueMode(choice)
        return replace(_with_result(job, f"Your mode here is now {mode}: {MODES[mode]}."), chooses=mode)
    lines = [f"Your mode here is {lane.mode or job.merging.mode}. To change it, send one of these:"]
    lines += [f"/queue {mode}: {meaning}." for mode, meaning in MODES.items()]
    others = [mode for mode in MODES if mode is not (lane.mode or job.merging.mode)]
    return _with_result(job, "\n".join(lines), [Button(mode, f"/queue {mode}") for mode in others])


def _answered(job: NewJob, text: str) -> NewJob:
    return _with_result(job, reply_to(job.payload["text"], text))


def _with_result(job: NewJob, text: str, buttons: Sequence[Button] = ()) -> NewJob:
    return replace(job, result=done_frame(text), then=notice(job.payload, job.owner, text, buttons))
