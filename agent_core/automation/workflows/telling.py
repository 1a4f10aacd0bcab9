"""What a run's end sends to the chat in which it was asked for, or to its hook's."""

from agent_core.automation.mandate import Mandate
from agent_core.automation.workflows.service import REDELIVERY_SECS, Trigger
from agent_core.chats.notifications import notification
from agent_core.chats.replies import Reply
from agent_core.lanes.jobs import Dedupe, Job, NewJob
from agent_core.text import Json, shorten
from agent_core.turn import chat
from agent_core.turn.replying import MAX_REPLY_CHARS


def telling(job: Job, result: Json) -> list[NewJob]:
    mandate, name, trigger = Mandate.in_job(job), job.payload["workflow"], job.payload["trigger"]
    if not job.payload["deliver"] or result["type"] == "aborted":
        return []
    if session := job.payload.get("session"):
        # A WebSocket shows only the frames of its own conversation.
        asking = {"text": f"/run status {job.id}", "streamed": False}
        return [NewJob(session, chat.KIND, mandate.job_owner, asking)]
    if not mandate.chat:
        return []
    if result["type"] == "error":
        text, literal = f"The workflow {name} failed (run {job.id}). {result['message']}", True
    else:
        text, literal = (
            shorten(result["full_response"], MAX_REPLY_CHARS),
            not isinstance(result["output"], str),
        )
    if not text.strip():
        # Nothing to say is worth a message only to someone who waits for one.
        if trigger != Trigger.CHAT:
            return []
        text, literal = f"The workflow {name} is done.", True
    once = Dedupe(f"{job.id} {job.accepted_at_ms}", None, REDELIVERY_SECS)
    if trigger == Trigger.HOOK:
        # The operator named that chat, and nobody in it has asked.
        return [notification(job.owner, text, to=mandate.chat, anywhere=True, literal=literal, dedupe=once)]
    return [Reply(mandate.chat, text, literal).job(mandate.job_owner, once)]
