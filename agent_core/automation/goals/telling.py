"""What a goal says to its person, and whether that is a reply or a notification."""

from dataclasses import replace

from agent_core.automation.goals.progress import NUMBER, GoalStatus, Progress
from agent_core.automation.goals.record import id_of
from agent_core.automation.mandate import Mandate
from agent_core.chats.notifications import notification
from agent_core.chats.replies import Reply
from agent_core.lanes.jobs import Dedupe, NewJob
from agent_core.lanes.lease import Lease
from agent_core.lanes.settings import DAY_SECS
from agent_core.turn.chat import KIND as TURN

HEADINGS = {
    GoalStatus.DONE: "is done",
    GoalStatus.STUCK: "is stuck",
    GoalStatus.LIMITED: "ended unfinished",
    GoalStatus.UNANSWERED: "ended unfinished",
    GoalStatus.FAILED: "failed",
}


def span_in_words(secs: float) -> str:
    unit, size = ("hour", 3600) if secs >= 7200 else ("minute", 60) if secs >= 120 else ("second", 1)
    count = round(secs / size, 1)
    return f"{count:g} {unit}{'s' * (count != 1)}"


class Telling:
    def __init__(self, lease: Lease, progress: Progress, reply_window_secs: float) -> None:
        self._id = id_of(lease.journal[NUMBER]["number"])
        self._mandate = Mandate.in_job(lease.job)
        self._session = lease.job.payload["session"]
        self._job_id = lease.job.id
        self._accepted_at_ms = lease.job.accepted_at_ms
        self._progress = progress
        self._reply_window_ms = reply_window_secs * 1000

    def question(self, wait_secs: float) -> list[NewJob]:
        state = self._progress.state
        how = f"Reply with `/goal answer {self._id}` and your answer, within {span_in_words(wait_secs)}."
        once = Dedupe(f"{self._job_id}:{state.answer_by_ms}", None, round(wait_secs) + 3600)
        return self._jobs(f"Goal {self._id} has a question.\n\n{state.message}\n\n{how}", once)

    def outcome(self, ending: GoalStatus, text: str) -> list[NewJob]:
        more = "" if ending is GoalStatus.DONE else f"\n\n`/goal show {self._id}` has what it did."
        once = Dedupe(f"{self._job_id}:{self._accepted_at_ms}:end", None, DAY_SECS)
        return self._jobs(f"Goal {self._id} {HEADINGS[ending]}.\n\n{text}{more}", once)

    def _jobs(self, text: str, once: Dedupe) -> list[NewJob]:
        if not self._session:
            return [self._for_a_chat(text, once)]
        # A WebSocket shows only the frames of its own conversation.
        asking = {"text": f"/goal status {self._id}", "streamed": False}
        return [
            NewJob(self._session, TURN, self._mandate.job_owner, asking, once),
            self._for_a_chat(text, once),
        ]

    def _for_a_chat(self, text: str, once: Dedupe) -> NewJob:
        """Soon after the person's own words they are still there, waiting for this. Later they may sleep."""
        state, mandate = self._progress.state, self._mandate
        chat = state.spoke_in if state.heard else mandate.source.get("reply")
        if (
            chat
            and self._progress.now_ms - (state.spoke_at_ms or self._accepted_at_ms) < self._reply_window_ms
        ):
            return replace(Reply.parse(chat), text=text, literal=False).job(mandate.job_owner, once)
        return notification(
            mandate.acts_as,
            text,
            by=mandate.owner,
            to=mandate.chat,
            optional=not mandate.chat,
            literal=False,
            dedupe=once,
        )
