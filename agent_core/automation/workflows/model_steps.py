"""One attempt at a step that a model does: a prompt, or an agent's task."""

import asyncio
import math
from dataclasses import dataclass, replace

import structlog

from agent_core.agents.agents import Agents
from agent_core.automation.errands import errand
from agent_core.automation.mandate import Mandate, Origin
from agent_core.automation.workflows.course import Attempt, Visit, failed
from agent_core.automation.workflows.definition import LIGHT, TIMEOUT
from agent_core.automation.workflows.picking import instructions_for, picked
from agent_core.errors import Forbidden
from agent_core.lanes.children import LOST, Children, child_at, lane_for_child
from agent_core.lanes.lease import Lease
from agent_core.models.accounts import of_turn
from agent_core.models.budget import Payer
from agent_core.models.refusals import BudgetExceeded, PriceUnknown, Refusal
from agent_core.models.spent import NANOS_A_USD, Spent
from agent_core.providers.protocol import Failure, ModelRequest, ProviderError
from agent_core.safety.redaction import Redactor
from agent_core.store.store import outlast_outage
from agent_core.text import Json, well_formed
from agent_core.turn.chat import NoProvider
from agent_core.turn.staffing import Staffing

SYSTEM = "You are one step of a workflow. Do what the message asks, and answer with the result alone."
BRIEFING = "This task is one step of a workflow, which reads your answer. Nobody can be asked back."
AGENT_SECS = 1800
# `max_steps` and `retries` bound a run's errands already.
ANY_NUMBER = 1_000_000
PASSING = (Failure.UNREACHABLE, Failure.RETRY, Failure.RATE_LIMIT, Failure.OUTPUT_LIMIT)
log = structlog.get_logger()


def account_of(lease: Lease, visit: Visit) -> str:
    """Where the ledger has the cost of the attempt that is under way."""
    child = child_at(lease, visit.place)
    return of_turn(child.id if child else id_of(lease, visit))


def id_of(lease: Lease, visit: Visit) -> str:
    return f"{lease.job.id}-{visit.place}"


@dataclass(frozen=True)
class ModelSteps:
    staffing: Staffing
    children: Children
    agents: Agents
    redact: Redactor

    async def prompt(self, lease: Lease, visit: Visit) -> Attempt:
        step, staffing, lineup = visit.step, self.staffing, self.staffing.roster.lineup
        if staffing.roster.default is None:
            return failed(NoProvider().message, NoProvider.code)
        first = lineup.named(step.tier) if step.tier else []
        if not first and step.tier not in (None, LIGHT):
            return failed(f"No provider has the tier {step.tier} any more.", "unknown_tier")
        bill = staffing.bill(Payer(lease.job.owner, id_of(lease, visit)))
        chain = staffing.for_answers(
            [*dict.fromkeys([*(first or lineup.default), *lineup.fallback])], bill, lease
        )
        text = await asyncio.to_thread(self.redact, visit.input)
        request = ModelRequest(
            "\n\n".join([SYSTEM, *instructions_for(step)]), [{"role": "user", "text": text}], []
        )
        # A budget holds its reservation for no longer.
        secs = min(step.timeout or math.inf, staffing.budget.call_secs)
        try:
            async with asyncio.timeout(secs):
                answer = await chain.step(request)
            attempt = picked(step, Attempt(result=well_formed(answer["text"]).strip()))
            if answer.get("truncated"):
                cut = "The model's output limit cut its answer short."
                attempt = failed(cut, "truncated", result=attempt.result, passing=True)
        except TimeoutError:
            attempt = failed(
                f"The model took longer than {secs:g} seconds.", "step_timeout", TIMEOUT, passing=True
            )
        except ProviderError as error:
            log.warning("workflow_model_failed", step=step.name, cause=error.detail)
            passing = error.failure in PASSING and not isinstance(error, Refusal)
            attempt = failed(error.message, error.code, passing=passing)
        spent = await outlast_outage(bill.in_all) if lease.job.attempts > 1 else bill.spent
        return replace(attempt, spent=tuple(spent))

    async def agent(self, lease: Lease, visit: Visit) -> Attempt:
        step, secs = visit.step, visit.step.timeout or AGENT_SECS
        if (child := child_at(lease, visit.place)) is None:
            if (agent := self.agents.find(str(step.agent))) is None:
                return failed(f"There is no agent called {step.agent} any more.", "unknown_agent")
            job = errand(
                lane_for_child(lease, visit.place),
                Mandate.in_job(lease.job),
                Origin.WORKFLOW,
                visit.input,
                agent=agent.name,
                skills=step.skills,
                briefings=[BRIEFING, *instructions_for(step)],
            )
            job = replace(job, pool=agent.profile.pool)
            child = await outlast_outage(lambda: self.children.start(lease, visit.place, job, ANY_NUMBER))
        result = await outlast_outage(lambda: self.children.result(lease, child, secs))
        # One that was stopped may be in the middle of an external call.
        harmless = bool(result and result != LOST and not result.get("acted"))
        if result is None:
            attempt = failed(f"The agent was stopped after {secs:g} seconds.", "step_timeout", TIMEOUT)
        elif result["type"] == "done":
            attempt = picked(step, Attempt(result=result["full_response"].strip()))
        else:
            code = result.get("code", "step_failed").lower()
            passing = code not in (BudgetExceeded.code, PriceUnknown.code, Forbidden.code)
            attempt = failed(result.get("message", "The agent was stopped."), code, passing=passing)
        spent = await outlast_outage(lambda: self.staffing.budget.ledger.total(of_turn(child.id)))
        return replace(attempt, repeatable=harmless, spent=tuple(_the_fuller(spent, result or {})))


def _the_fuller(entered: Spent, result: Json) -> Spent:
    """A turn ends without waiting for the ledger, which may thus lack its last call."""
    if result.get("input_tokens", 0) <= entered.input_tokens:
        return entered
    counts = {name: result[name] for name in ("input_tokens", "output_tokens", "cached_tokens")}
    cost = result["cost_usd"]
    nanos = round((cost or 0) * NANOS_A_USD)
    return Spent(calls=entered.calls + 1, nanos=nanos, unpriced_calls=int(cost is None), **counts)
