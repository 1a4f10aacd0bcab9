"""Everyone's conversations, and the timeline of each turn."""

from pydantic import Field

from agent_core.conversations.bars import Kind, Result
from agent_core.conversations.earlier import Earlier
from agent_core.conversations.reading import Reader
from agent_core.conversations.search import Search, Wanted
from agent_core.conversations.turns import Turns
from agent_core.conversations.verdicts import State
from agent_core.text import iso_time
from gateway.api.admin.call import Call
from gateway.api.admin.routing import AdminRoutes
from gateway.api.admin.shapes import Asked, Shape

routes = AdminRoutes()
NO_TURN = {404: "No turn has that id, or it has expired."}


class TurnVerdict(Shape):
    state: State
    sentence: str
    next_step: str
    cause: str | None = Field(description="The provider's or the platform's own words.")
    see: str | None = Field(description="The turn that holds this one up, or that took it in.")
    dead_letter: str | None = Field(description="The dead letter to retry.")


class TimelineBar(Shape):
    kind: Kind
    label: str
    at_ms: int = Field(description="Since 1970, by Redis's clock.")
    ms: int
    result: Result
    detail: str
    inner: bool = Field(description="It is part of the last bar that is not.")
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    job: str | None = Field(description="A delivery or a sub-agent, which has a timeline of its own.")


class TimedTurn(Shape):
    id: str
    kind: str
    principal: str
    at: str
    message: str
    answer: str
    verdict: TurnVerdict
    skills: list[str]
    input_tokens: int
    output_tokens: int
    cost_usd: float | None = Field(description="Null where a price is unknown.")
    ms: int | None
    timeline: list[TimelineBar] | None = Field(description="Null once only the transcript has the turn.")
    is_cut: bool = Field(description="The timeline was too long, and has lost its beginning.")
    can_stop: bool = Field(description="With `DELETE /v1/turns/{id}`.")
    conversation: str | None
    part_of: str | None = Field(description="The turn that started this delivery or sub-agent.")


class ConversationRow(Shape):
    id: str
    principal: str
    channel: str
    place: str
    title: str
    excerpt: str
    session: str | None
    turn: str | None = Field(description="The one that is being worked on, or else the last.")
    used_at: str | None
    verdict: TurnVerdict | None


class ConversationList(Shape):
    conversations: list[ConversationRow] = Field(description="The last used come first.")
    in_messages: list[ConversationRow] = Field(description="Others, by the index of messages.")
    next: str | None = Field(description="A search that has looked at 2,000 may have one with no results.")
    incomplete: bool = Field(description="Those from before an upgrade are still being listed.")


class ConversationSession(Shape):
    id: str
    principal: str
    title: str
    begun_at: str


class ConversationPage(Shape):
    conversation: ConversationRow
    sessions: list[ConversationSession]
    session: str | None
    turns: list[TimedTurn] = Field(description="The oldest come first.")
    earlier: int | None = Field(description="The `before` of the turns that precede these.")


# The audit log gets no words of a message, and no lane: an erasure would not find the name inside one.
class ConversationsQuery(Asked):
    q: str = Field(
        "", exclude=True, max_length=200, description="A turn's id, or words of a name, a title or a message."
    )
    principal: str = Field("", max_length=600)
    channel: str = Field("", max_length=100, description="A channel's name, `api` or `hook`.")
    cursor: str | None = Field(
        None,
        exclude=True,
        max_length=4000,
        pattern="^[0-9]{1,15} [!-~]+$",
        description="The last page's `next`.",
    )
    limit: int = Field(30, ge=1, le=100)


class ConversationQuery(Asked):
    id: str = Field(exclude=True, max_length=4000, description="From the list.")
    session: str | None = Field(None, max_length=20, description="By default the one that it is in.")
    principal: str | None = Field(None, max_length=600, description="That session's.")
    before: int | None = Field(None, ge=0, le=10**9, description="The last page's `earlier`.")


def _turns(call: Call) -> Turns:
    return Turns(call.services, call.runtime.settings)


@routes.get("/conversations")
async def list_conversations(call: Call, query: ConversationsQuery) -> ConversationList:
    """List or search everyone's conversations."""
    incomplete = await Earlier(call.services).are_missing()
    wanted = Wanted(query.q, query.principal, query.channel)
    found = await Search(call.services, _turns(call)).page(wanted, query.cursor, query.limit)
    return ConversationList.model_validate(vars(found) | {"incomplete": incomplete})


@routes.get("/conversation", {404: "It is unknown, expired or erased."})
async def read_conversation(call: Call, query: ConversationQuery) -> ConversationPage:
    """Read a conversation's last turns, each with its verdict and timeline."""
    reader = Reader(call.services, _turns(call))
    read = await reader.read(query.id, query.session, query.principal, query.before)
    found = read.conversation
    call.noted.update(
        principal=query.principal or found.principal, channel=found.channel, session=read.session
    )
    masked = call.services.redact.known_only
    sessions = [
        ConversationSession(
            id=each.id, principal=each.owner, title=masked(each.title), begun_at=iso_time(each.begun_ms)
        )
        for each in read.sessions
    ]
    return ConversationPage.model_validate(vars(read) | {"sessions": sessions})


@routes.get("/turns/{turn_id}", NO_TURN)
async def read_turn(call: Call, turn_id: str) -> TimedTurn:
    """Read the verdict and the timeline of a turn, a delivery or any other job."""
    turn = await _turns(call).get(turn_id)
    call.noted["principal"] = turn.principal
    return TimedTurn.model_validate(turn)
