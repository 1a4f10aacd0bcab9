"""What a turn's end sends to a chat. A turn whose payload has no `reply` is read by its caller."""

from collections.abc import Sequence
from dataclasses import replace

from agent_core.chats.notifications import notification
from agent_core.chats.replies import Button, Reply
from agent_core.identity.principals import Principal, Role
from agent_core.lanes.jobs import NewJob, Outcome
from agent_core.lanes.lease import Lease
from agent_core.text import Json, shorten

# Some 25 messages. It also bounds the time that rendering takes.
MAX_REPLY_CHARS = 100_000
PREVIEW = "preview"
FAILED = "I could not answer {what}. {message}"
TRUNCATED = "\n\n(The model's output limit cut this answer short.)"


def is_in_group(payload: Json) -> bool:
    return "reply" in payload and bool(payload["reply"]["to"]["group"])


def group_of(payload: Json) -> str | None:
    """The principal of the group that a message was said in. A hook only delivers to one."""
    if is_in_group(payload) and "hook" not in payload:
        return Reply.parse(payload["reply"]).to.group_principal
    return None


def notice(payload: Json, owner: Principal, text: str, buttons: Sequence[Button] = ()) -> list[NewJob]:
    if "reply" not in payload:
        return []
    return [replace(Reply.parse(payload["reply"]), text=text, buttons=buttons).job(owner)]


def final_reply(lease: Lease, result: Json) -> list[NewJob]:
    if "reply" not in lease.job.payload:
        return []
    preview = preview_id(lease)
    settled = preview and not lease.journal[PREVIEW].get("in_doubt")
    reply = replace(Reply.parse(lease.job.payload["reply"]), replaces=preview if settled else None)
    awaited = lease.job.payload.get("awaited")
    if result["type"] == "done" and awaited and not result["full_response"].strip():
        reply = reply.saying("(No answer.)")
    elif result["type"] == "done":
        text = shorten(result["full_response"], MAX_REPLY_CHARS) + (
            TRUNCATED if result.get("truncated") else ""
        )
        reply = replace(reply, text=text, literal=False)
    elif result["type"] == "error":
        hook = lease.job.payload.get("hook")
        what = f"an event from the hook {hook}" if hook else "that"
        reply = reply.saying(FAILED.format(what=what, message=result["message"]))
    elif preview or awaited:
        reply = reply.saying("(Stopped.)")
    else:
        return []
    if "hook" in lease.job.payload:
        # Nobody in that chat has asked for it.
        return [notification(lease.job.owner, reply.text, to=reply.to, anywhere=True, literal=reply.literal)]
    return [reply.job(Principal(lease.job.owner, Role.MEMBER))]


def with_final_reply(lease: Lease, outcome: Outcome) -> Outcome:
    """Makes that reply anew, for the preview as it now stands. The other sequels stay."""
    fresh = final_reply(lease, outcome.result)
    unplaced = [job.payload | {"replaces": None} for job in fresh]
    others = [job for job in outcome.then if job.payload | {"replaces": None} not in unplaced]
    return replace(outcome, then=[*fresh, *others])


async def note_preview(lease: Lease, message_id: str) -> None:
    await lease.record({PREVIEW: {"id": message_id, "accepted_at": lease.job.accepted_at_ms}})


async def leave_preview(lease: Lease) -> None:
    """Other messages will come after it, and an answer edited in above them would go unseen."""
    if preview_id(lease):
        await lease.record({PREVIEW: {"id": None, "accepted_at": None}})


def doubt_preview(lease: Lease, *, in_doubt: bool) -> None:
    """An edit that may yet land would overwrite the reply. Not stored, since a takeover comes later."""
    if PREVIEW in lease.journal:
        lease.journal[PREVIEW]["in_doubt"] = in_doubt


def preview_id(lease: Lease) -> str | None:
    """A dead letter that is retried answers anew, since its preview became the notice of its failure."""
    preview = lease.journal.get(PREVIEW)
    return preview["id"] if preview and preview["accepted_at"] == lease.job.accepted_at_ms else None


def preview_name(lease: Lease) -> str:
    """The same after a takeover. A turn that parks has made a step since, and then begins another preview."""
    steps = sum(name.startswith("step:") for name in lease.journal)
    return f"{lease.job.id} {lease.job.accepted_at_ms} {steps}"
