"""Instruction skills as prompts, for whoever may use skill_read."""

from mcp import types

from agent_core.errors import InvalidInput, NotFound, Unavailable
from agent_core.instructions.shelf import Shelf
from agent_core.lanes.worker import Submission
from gateway.api.edge import Edge
from gateway.mcp.context import Context, caller_of
from gateway.mcp.turn_tools import WAIT_SECS, what_next
from gateway.mcp.waiting import Waiter

READER = "skill_read"
PAGE_SIZE = 200
TASK = types.PromptArgument(name="task", description="What to apply the instructions to.", required=False)


class Prompts:
    def __init__(self, edge: Edge) -> None:
        self._runtime = edge.runtime
        self._shelf = Shelf(edge.runtime.services.store)
        self._waiter = Waiter(edge)

    async def list(
        self, context: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListPromptsResult:
        """A cursor is the last name on the page before."""
        after = (params.cursor if params else None) or ""
        entries = await self._shelf.entries() if self._may_read(context) else []
        entries = [entry for entry in entries if entry.name > after]
        prompts = [
            types.Prompt(name=entry.name, description=entry.description, arguments=[TASK])
            for entry in entries[:PAGE_SIZE]
        ]
        return types.ListPromptsResult(
            prompts=prompts, next_cursor=prompts[-1].name if len(entries) > PAGE_SIZE else None
        )

    async def get(self, context: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        if not self._may_read(context):
            raise NotFound("You have no prompts.")
        name = (await self._shelf.read(params.name, "")).entry.name
        given = [f"{label}: {value}" for label, value in (params.arguments or {}).items() if value.strip()]
        texts = [await self._read(context, name), *given]
        message = types.PromptMessage(role="user", content=types.TextContent(text="\n\n".join(texts)))
        return types.GetPromptResult(messages=[message])

    async def _read(self, context: Context, name: str) -> str:
        """As a call of the skill, so that the policy, the guards and the audit all see it."""
        caller, calls = caller_of(context), self._runtime.direct_calls
        output = await calls.start(caller.principal, READER, {"name": name})
        if isinstance(output, Submission):
            standing = await self._waiter.wait(context, output, WAIT_SECS, None, patient=False)
            if not (result := standing.receipt.result):
                raise Unavailable(what_next(standing), retry_after=WAIT_SECS)
            output = await calls.collect(caller.principal, standing.receipt, result)
        if output["failed"]:
            raise InvalidInput(output["text"])
        return output["text"]

    def _may_read(self, context: Context) -> bool:
        return self._runtime.toolbox.catalogue.find(caller_of(context).principal, READER) is not None
