"""tools/list and tools/call: the caller's skills, and the agent itself."""

import asyncio
from dataclasses import dataclass, replace

import anyio
from mcp import types

from agent_core.automation.workflows import runs
from agent_core.automation.workflows.definition import SKILL_PREFIX
from agent_core.automation.workflows.tools import WorkflowSkill
from agent_core.errors import InvalidInput, LanewayError, NotFound
from agent_core.identity.principals import Scope
from agent_core.identity.tokens import Caller
from agent_core.lanes.jobs import Job, Stopped
from agent_core.lanes.lanes import Receipt
from agent_core.lanes.worker import Submission
from agent_core.sessions.session import check_session, conversation_of
from agent_core.skills import direct
from agent_core.skills.catalogue import Catalogue
from agent_core.skills.direct import DirectCalls
from agent_core.skills.protocol import server_of
from agent_core.skills.toolbox import Output, failure
from agent_core.text import Json, shorten, to_json
from agent_core.turn import chat
from agent_core.turn.inbound import DEFAULT_SESSION, Inbound
from gateway.api.edge import Edge
from gateway.guards.bodies import validate
from gateway.mcp.context import Context, caller_of, in_words
from gateway.mcp.elicitation import Elicitation
from gateway.mcp.progress import Progress, reporting
from gateway.mcp.runs import run_result, tool_for_workflow
from gateway.mcp.shapes import result_of, skill_result, tool_for
from gateway.mcp.turn_tools import (
    AGENT_CHAT,
    TURN_WAIT,
    WAIT_SECS,
    AgentChat,
    TurnWait,
    unfinished,
    what_next,
)
from gateway.mcp.waiting import Standing, Waiter

Reply = types.CallToolResult | types.InputRequiredResult
EARLIER = "That is the result of your equal call before, which waited for an owner. Call again for a new run."


@dataclass(frozen=True)
class _Call:
    context: Context
    params: types.CallToolRequestParams
    progress: Progress | None
    elicits: bool

    @property
    def caller(self) -> Caller:
        return caller_of(self.context)


class Tools:
    def __init__(self, edge: Edge) -> None:
        self._edge = edge
        self._lanes = edge.runtime.services.lanes
        self._waiter = Waiter(edge)
        self._elicitation = Elicitation(edge.runtime)

    @property
    def _catalogue(self) -> Catalogue:
        return self._edge.runtime.toolbox.catalogue

    @property
    def _direct_calls(self) -> DirectCalls:
        return self._edge.runtime.direct_calls

    @property
    def _skill_wait_secs(self) -> float:
        return self._edge.runtime.settings.lanes.longest_wait_secs

    def input_schema(self, name: str) -> Json | None:
        skill = self._catalogue.served(name)
        return skill.input_schema if skill else None

    async def list(
        self, context: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        """In one page, since some clients read no second."""
        if params and params.cursor:
            raise InvalidInput("That cursor did not come from this list.")
        await self._catalogue.settled()
        skills = self._catalogue.served_to(caller_of(context).principal)
        tools = (
            (tool_for_workflow if isinstance(each, WorkflowSkill) else tool_for)(each) for each in skills
        )
        return types.ListToolsResult(tools=[AGENT_CHAT, TURN_WAIT, *tools])

    async def call(self, context: Context, params: types.CallToolRequestParams) -> Reply:
        try:
            async with reporting(context) as progress:
                call = _Call(context, params, progress, self._elicitation.is_possible(context))
                if params.name == AGENT_CHAT.name:
                    return await self._chat(call, validate(AgentChat, params.arguments or {}))
                if params.name == TURN_WAIT.name:
                    return await self._turn_wait(call, validate(TurnWait, params.arguments or {}))
                return await self._skill(call)
        except LanewayError as error:
            self._edge.runtime.metrics.refusals.labels(error.code).inc()
            return result_of(failure(in_words(error)))

    async def _chat(self, call: _Call, asked: AgentChat) -> Reply:
        if call.params.request_state is not None:
            call, _, submission = await self._resume(call)
        else:
            session = DEFAULT_SESSION if asked.session is None else asked.session
            message = Inbound(
                asked.message, session, by_program=True, asks_its_user=call.elicits, agent=asked.agent
            )
            # A hang-up must not take back a message that has arrived.
            with anyio.CancelScope(shield=True):
                _, submission = await self._edge.gate.send(call.caller.digest, Scope.MCP, message)
        if call.progress:
            await call.progress.say(f"Working on turn {submission.receipt.job_id}")
        standing = await self._wait(call, submission, asked.wait_secs)
        return self._question(call, standing) or _turn_result(standing)

    async def _turn_wait(self, call: _Call, asked: TurnWait) -> Reply:
        if call.params.request_state is not None:
            call, job, submission = await self._resume(call)
            patient = False
        else:
            job = await self._own_job(call.caller, await self._turn_named(call.caller, asked))
            # What a person began elsewhere is not a program's to approve.
            call = replace(call, elicits=call.elicits and bool(job.payload.get("by_program")))
            submission, patient = _joining(job), not call.elicits
        standing = await self._wait(call, submission, asked.wait_secs, patient=patient)
        if job.kind == runs.KIND or (job.kind == direct.KIND and self._is_workflow(job.payload["name"])):
            return await self._run_reply(call, standing, asked.wait_secs, patient=patient)
        if job.kind == direct.KIND and (result := standing.receipt.result):
            output = await self._direct_calls.collect(call.caller.principal, standing.receipt, result)
            data: Output = output | _data({"response": output["text"], "id": job.id})
            return result_of(output if output["failed"] else data)
        # The caller's own message may never have arrived.
        about = {} if asked.session is None else {"message": await self._opening_of(job)}
        return self._question(call, standing) or _turn_result(standing, **about)

    async def _skill(self, call: _Call) -> Reply:
        principal, name = call.caller.principal, call.params.name
        await self._catalogue.settled(name)
        if self._is_workflow(name):
            return await self._workflow(call)
        skill = self._catalogue.served(name)
        if resumed := call.params.request_state is not None:
            call, _, submission = await self._resume(call)
        else:
            async with self._edge.open_calls.hold(call.caller):
                begun = await self._direct_calls.start(
                    principal, name, call.params.arguments or {}, asks_its_user=call.elicits
                )
            if not isinstance(begun, Submission):
                return await skill_result(begun, skill)
            submission = begun
        # A client that has given up in silence must not be the one to collect an approved call's result.
        came_back = submission.receipt.joined and not resumed
        standing = await self._wait(call, submission, WAIT_SECS if came_back else self._skill_wait_secs)
        if not (result := standing.receipt.result):
            return self._question(call, standing) or result_of(failure(what_next(standing)))
        reply = await skill_result(
            await self._direct_calls.collect(principal, standing.receipt, result), skill
        )
        if came_back:
            reply.content.append(types.TextContent(text=EARLIER))
        return reply

    def _is_workflow(self, name: str) -> bool:
        """A run outlasts its workflow's removal."""
        skill = self._catalogue.served(name)
        is_gone = skill is None and name.startswith(SKILL_PREFIX) and not server_of(name)
        return is_gone or isinstance(skill, WorkflowSkill)

    async def _workflow(self, call: _Call) -> Reply:
        if call.params.request_state is not None:
            call, _, submission = await self._resume(call)
        else:
            with anyio.CancelScope(shield=True):
                submission = await self._start_run(call)
        if call.progress:
            await call.progress.say(f"Working on {submission.receipt.job_id}")
        return await self._run_reply(call, await self._wait(call, submission, WAIT_SECS), WAIT_SECS)

    async def _start_run(self, call: _Call) -> Submission:
        """The run, or the call that will start it once an owner has approved that."""
        async with self._edge.gate.metered(call.caller.digest, Scope.MCP) as meter:
            begun = await self._direct_calls.start(
                call.caller.principal,
                call.params.name,
                call.params.arguments or {},
                asks_its_user=call.elicits,
                refusal=meter.refusal,
            )
            if not isinstance(begun, Submission):
                return await self._run_in(call, begun)
            meter.is_repeat = begun.receipt.joined
            return begun

    async def _run_reply(self, call: _Call, standing: Standing, secs: float, patient: bool = False) -> Reply:
        receipt = standing.receipt
        if direct.is_call(receipt):
            if not receipt.result:
                return self._question(call, standing) or result_of(_data(unfinished(standing)))
            output = await self._direct_calls.collect(call.caller.principal, receipt, receipt.result)
            standing = await self._wait(call, await self._run_in(call, output), secs, patient=patient)
        return self._question(call, standing) or run_result(standing)

    async def _run_in(self, call: _Call, output: Output) -> Submission:
        """A workflow's skill gives a client the id of the run."""
        if output["failed"]:
            raise InvalidInput(output["text"])
        return _joining(await self._own_job(call.caller, output["text"]))

    async def _resume(self, call: _Call) -> tuple[_Call, Job, Submission]:
        """A question that was closed without a decision stays open for a chat or the terminal."""
        principal = call.caller.principal
        job = await self._own_job(call.caller, self._elicitation.turn_in(principal, call.params))
        submission = _joining(job)
        if call.elicits:
            requests = (await self._waiter.look(submission.receipt)).requests
            call = replace(call, elicits=await self._elicitation.answer(principal, call.params, requests))
        return call, job, submission

    async def _wait(
        self, call: _Call, submission: Submission, secs: float, patient: bool = False
    ) -> Standing:
        return await self._waiter.wait(call.context, submission, secs, call.progress, patient=patient)

    def _question(self, call: _Call, standing: Standing) -> types.InputRequiredResult | None:
        if call.elicits and standing.requests:
            return self._elicitation.ask(call.caller.principal, call.params, standing.requests)
        return None

    async def _turn_named(self, caller: Caller, asked: TurnWait) -> str:
        if asked.session is None:
            return asked.id or ""
        check_session(asked.session)
        if turn_id := await self._lanes.latest(conversation_of(caller.principal.name, asked.session)):
            return turn_id
        raise NotFound("That session has no recent turn.")

    async def _opening_of(self, job: Job) -> str:
        return shorten(await asyncio.to_thread(self._edge.runtime.services.redact, job.payload["text"]), 200)

    async def _own_job(self, caller: Caller, job_id: str) -> Job:
        job = await self._lanes.find(job_id.strip())
        if job and job.owner == caller.principal.name and job.kind in (chat.KIND, direct.KIND, runs.KIND):
            return job
        raise NotFound("You have no turn with that id. It may have expired.")


def _joining(job: Job) -> Submission:
    """The waiter finds the position of a joined receipt for itself."""
    return Submission(Receipt(job.id, job.lane, job.status, job.result, True, True, 0), None)


def _turn_result(standing: Standing, **about: str) -> types.CallToolResult:
    if not (result := standing.receipt.result):
        return result_of(_data(unfinished(standing) | about))
    if result["type"] != "done":
        return result_of(failure(result.get("message", Stopped().message)))
    return result_of(_data({"response": result["full_response"], "id": standing.receipt.job_id, **about}))


def _data(value: Json) -> Output:
    return {"text": to_json(value), "failed": False, "is_json": True}
