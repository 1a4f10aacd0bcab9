"""The chat commands that take a place in the lane and need no model."""

from collections.abc import Awaitable, Callable

from agent_core.identity.principals import Principal
from agent_core.lanes.jobs import Outcome
from agent_core.lanes.lease import Lease
from agent_core.store.store import outlast_outage
from agent_core.turn.accounts import Accounts, Answer
from agent_core.turn.commands import AT_ONCE, Command, done_frame, reply_to
from agent_core.turn.memory_commands import ABOUT_MEMORY, MemoryCommands
from agent_core.turn.model_commands import ABOUT_MODELS, ModelCommands
from agent_core.turn.replying import group_of, notice
from agent_core.turn.session_commands import ABOUT_SESSIONS, SessionCommands


class QueuedCommands:
    def __init__(
        self, accounts: Accounts, sessions: SessionCommands, memory: MemoryCommands, models: ModelCommands
    ) -> None:
        # The commands of features that are built on turns. Each must be safe to run again.
        self.added: dict[Command, Callable[[Lease, Principal], Awaitable[Outcome]]] = {}
        self._models = models
        self._memory = memory
        self._sessions = sessions
        self._accounts = accounts

    async def obey(self, command: Command, lease: Lease, owner: Principal) -> Outcome:
        if added := self.added.get(command):
            return await outlast_outage(lambda: added(lease, owner))
        job, resume = lease.job, None
        if command is Command.NEW:
            answer = Answer(reply_to(job.payload["text"], "Started a new session."))
        elif command in ABOUT_SESSIONS:
            whose = group_of(job.payload) or owner.name
            answer, resume = await outlast_outage(lambda: self._sessions.run(command, lease.claim, whose))
        elif command in ABOUT_MEMORY:
            answer = Answer(await outlast_outage(lambda: self._memory.run(command, job, owner)))
        elif command in ABOUT_MODELS:
            answer = await outlast_outage(lambda: self._models.run(command, lease, owner))
        elif command in AT_ONCE:
            answer = Answer(f"That {command} was refused when it came. Send it again if you still want it.")
        else:
            answer = await outlast_outage(lambda: self._accounts.run(command, job, owner))
        told = notice(job.payload, owner, *answer)
        return Outcome(done_frame(answer.text), new_log=command is Command.NEW, then=told, resume=resume)
