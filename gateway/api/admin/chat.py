"""What the console's chat needs beside /ws/chat. It shows only the caller's own sessions."""

import asyncio

from pydantic import Field

from agent_core.sessions.session import MAX_SESSION_CHARS, check_session, conversation_of
from agent_core.sessions.shapes import shown_turn
from agent_core.text import Json
from gateway.api.admin.call import Call
from gateway.api.admin.routing import AdminRoutes
from gateway.api.admin.shapes import Asked, Shape
from gateway.api.session_models import SessionTurn
from gateway.channels.markup.elements import MarkdownBlock

routes = AdminRoutes()
PAGE_TURNS = 20
MAX_MARKDOWN_CHARS = 100_000


class OwnChatAsked(Asked):
    session: str = Field(min_length=1, max_length=MAX_SESSION_CHARS, description="The session's name.")
    before: int | None = Field(None, ge=0, le=10**9, description="`earlier`, from the page before.")


class AgentChoice(Shape):
    name: str
    description: str


class AnswerUsage(Shape):
    agent: str | None = None
    model: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    truncated: bool = False


class EndedTurn(SessionTurn):
    usage: AnswerUsage | None = Field(description="Known for as long as the turn itself can be read.")


class OpenTurn(Shape):
    id: str
    message: str


class OwnChat(Shape):
    agents: list[AgentChoice]
    last_seq: int = Field(description="Whatever this answer lacks is in the frames after it.")
    ended: list[EndedTurn]
    open: list[OpenTurn]
    earlier: int | None = Field(description="Asks for earlier turns, if there are any.")


class MarkdownAsked(Asked):
    text: str = Field(max_length=MAX_MARKDOWN_CHARS)


class MarkdownParsed(Shape):
    blocks: list[MarkdownBlock]


@routes.get("/chat", audited=False)
async def read_own_chat(call: Call, query: OwnChatAsked) -> OwnChat:
    """Read the latest turns of one of your own sessions, with those that have not ended."""
    check_session(query.session)
    lanes, lane = call.services.lanes, conversation_of(call.caller.principal.name, query.session)
    # In the order in which a turn passes through them, so that none is missed.
    last_seq = (await lanes.peek(lane, replicated=True)).position
    jobs = await asyncio.gather(*map(lanes.find, await lanes.queued(lane)))
    start, turns = await _transcript(call, query)
    ended = {turn["id"] for turn in turns}
    return OwnChat(
        agents=[
            AgentChoice(name=agent.name, description=agent.profile.description)
            for agent in call.runtime.chat.agents
        ],
        last_seq=last_seq,
        ended=await asyncio.gather(*(_with_usage(call, turn) for turn in turns)),
        open=[
            OpenTurn(id=job.id, message=call.services.redact(job.payload.get("text", "")))
            for job in jobs
            if job and job.id not in ended
        ],
        earlier=start or None,
    )


@routes.post("/markdown", audited=False, max_body_bytes=6 * MAX_MARKDOWN_CHARS)
async def parse_markdown(call: Call, body: MarkdownAsked) -> MarkdownParsed:
    """Parse Markdown into elements that are safe to show. Nothing is stored."""
    return MarkdownParsed(blocks=await asyncio.to_thread(_blocks_of, body.text))


def _blocks_of(text: str) -> list[MarkdownBlock]:
    from gateway.channels.markup.tree import as_blocks  # markdown-it is slow to import

    return as_blocks(text)


async def _transcript(call: Call, query: OwnChatAsked) -> tuple[int, list[Json]]:
    sessions, owner = call.services.sessions, call.caller.principal.name
    if (session := await sessions.directory.by_name(owner, query.session)) is None:
        return 0, []
    end = session.length if query.before is None else min(query.before, session.length)
    start = max(0, end - PAGE_TURNS)
    page = await sessions.records(owner, session.id, start, end - start) if end else None
    return start, [shown_turn(record) for record in page.records.values()] if page else []


async def _with_usage(call: Call, turn: Json) -> EndedTurn:
    job = await call.services.lanes.find(turn["id"])
    # An imported transcript can name any turn.
    is_known = job and job.owner == call.caller.principal.name and turn["status"] == "done"
    return EndedTurn.model_validate(turn | {"usage": job.result if job and is_known else None})
