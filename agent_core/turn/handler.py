"""A turn as a lane's job: from the message and the history to one commit."""

from agent_core.errors import LanewayError
from agent_core.identity.principals import Principal
from agent_core.lanes.jobs import STATUS_OF_LAST_FRAME, Append, Outcome, last_frame_for
from agent_core.lanes.lease import Lease
from agent_core.providers.model import Model
from agent_core.providers.protocol import ProviderError
from agent_core.safety.redaction import Redactor
from agent_core.sessions.history import History, SessionSettings
from agent_core.sessions.transcript import FORMAT, Entry
from agent_core.skills.toolbox import Toolbox
from agent_core.text import Json, well_formed
from agent_core.turn.chat import NoProvider
from agent_core.turn.commands import Command, done_frame, parse_command, reply_frame
from agent_core.turn.settings import AgentSettings
from agent_core.turn.tool_loop import ToolLoop, entries_so_far


class TurnHandler:
    def __init__(
        self,
        model: Model | None,
        toolbox: Toolbox,
        agent: AgentSettings,
        sessions: SessionSettings,
        redact: Redactor,
    ) -> None:
        self._model = model
        self._toolbox = toolbox
        self._agent = agent
        self._sessions = sessions
        self._redact = redact

    async def run(self, lease: Lease, owner: Principal) -> Outcome:
        text = lease.job.payload["text"]
        if parse_command(text) is Command.NEW:
            return Outcome(reply_frame(text, "Started a new session."), new_log=True)
        if self._model is None:
            raise NoProvider
        if lease.job.attempts > 1:
            await lease.reset_text()
        history = History(lease.claim.log, lease.job.id, self._sessions)
        answer = await ToolLoop(lease, owner, history, self._model, self._toolbox, self._agent).run()
        entries = [*entries_so_far(lease), answer]
        usages = [entry["usage"] for entry in entries if entry["role"] == "assistant" and "usage" in entry]
        result = done_frame(
            answer["text"],
            answer.get("model"),
            answer.get("provider"),
            sum(usage["input_tokens"] for usage in usages),
            sum(usage["output_tokens"] for usage in usages),
        )
        if answer.get("truncated"):
            result["truncated"] = True
        return Outcome(result, append=_record(lease, history, entries, result))

    def cut_short(self, lease: Lease, reason: LanewayError) -> Outcome:
        result = last_frame_for(reason)
        if parse_command(lease.job.payload["text"]):
            return Outcome(result)
        cause = well_formed(self._redact(reason.detail)) if isinstance(reason, ProviderError) else None
        # Read afresh: what an overflow made this turn forget stays in view for the next.
        history = History(lease.claim.log, lease.job.id, self._sessions)
        return Outcome(result, cause, _record(lease, history, entries_so_far(lease), result))


def _record(lease: Lease, history: History, entries: list[Entry], result: Json) -> Append:
    return history.append(
        {
            "v": FORMAT,
            "turn": lease.job.id,
            "principal": lease.job.owner,
            "accepted_at": lease.job.accepted_at_ms,
            "status": STATUS_OF_LAST_FRAME[result["type"]],
            "error": result.get("message"),
            "entries": entries,
        }
    )
