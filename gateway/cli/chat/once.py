"""One message and its answer, for scripts."""

import asyncio
from contextlib import suppress

import typer

from agent_core.errors import LanewayError
from agent_core.text import Json
from gateway.cli.chat.link import BACK, LOST, Link, Turn
from gateway.cli.chat.refusals import HTTP_SECS, error_of
from gateway.cli.replay import printable

RECONNECT_SECS = 60
TOLD = ("agent", "model", "provider", "input_tokens", "output_tokens", "cost_usd")


class ApprovalNeeded(LanewayError):
    code = "approval_needed"

    def __init__(self, request: Json) -> None:
        what = "The turn was stopped, since" if request["ours"] else "An earlier turn holds this session up:"
        super().__init__(
            f"{what} {printable(request['tool'])} needs an owner's approval. "
            "Use `laneway chat` in a terminal, or add --wait-for-approval."
        )


async def ask_once(link: Link, text: str, waits_for_approval: bool) -> Json:
    turn = await link.send(text)
    try:
        done = await _answer(link, waits_for_approval)
    except TimeoutError:
        raise LanewayError(
            f"The gateway has been away for {RECONNECT_SECS} seconds. It may still answer in the session.",
            code="unreachable",
        ) from None
    except (ApprovalNeeded, asyncio.CancelledError):
        await _stop(link, turn)
        raise
    answer = {"id": done["turn_id"], "session": link.session, "response": done["full_response"]}
    return answer | {key: done.get(key) for key in TOLD}


async def _answer(link: Link, waits_for_approval: bool) -> Json:
    held_up_by = None
    async with asyncio.timeout(None) as patience:
        while True:
            frame = await link.next_frame()
            kind, ours = frame["type"], frame.get("ours")
            if kind in (LOST, BACK):
                now = asyncio.get_running_loop().time()
                patience.reschedule(now + RECONNECT_SECS if kind == LOST else None)
            elif kind == "approval_request" and link.is_of_this_session(frame):
                if waits_for_approval:
                    _note(f"{frame['tool']} waits for `laneway approvals approve {frame['request_id']}`:")
                    _note(frame["arguments_summary"])
                else:
                    held_up_by = frame
            elif ours and kind == "waiting":
                _note(frame["message"])
            elif ours and kind == "done":
                return frame
            elif ours and kind == "error":
                raise error_of(frame)
            elif ours and kind == "aborted":
                raise LanewayError("The turn was stopped.", code="stopped")
            # Commands such as /approve and /stop are answered at once, whatever waits.
            if held_up_by and link.turn and link.turn.id and not await _has_ended(link, link.turn.id):
                raise ApprovalNeeded(held_up_by)


async def _has_ended(link: Link, turn_id: str) -> bool:
    return (await link.call("GET", "turns", turn_id))["status"] in ("done", "failed", "cancelled")


async def _stop(link: Link, turn: Turn) -> None:
    with suppress(LanewayError, TimeoutError):
        async with asyncio.timeout(HTTP_SECS):
            while turn.sent and not turn.id and link.turn:
                await link.next_frame()
            if turn.id:
                await link.call("DELETE", "turns", turn.id)


def _note(text: str) -> None:
    typer.echo(printable(text), err=True)
