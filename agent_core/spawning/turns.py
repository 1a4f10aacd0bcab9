"""A sub-agent's turn: what its job holds, and how it is run."""

from agent_core.agents.agents import Agent
from agent_core.errors import LanewayError
from agent_core.identity.principals import Principal
from agent_core.lanes.children import lane_for_child
from agent_core.lanes.jobs import NewJob, Outcome
from agent_core.lanes.lease import Lease
from agent_core.skills.turn_skill import TurnContext
from agent_core.spawning.rights import Confinement, bequest_of, heir_to
from agent_core.turn.handler import TurnHandler
from agent_core.turn.past import is_one_off
from agent_core.turn.recording import session_of

KIND = "sub_turn"
# Only the channels know what role a chat's speaker has.
CHAT_KIND = "chat_sub_turn"
# Who asked, and from where. These decide who is asked for approvals, and what is private.
INHERITED = ("reply", "hook", "identity", "alias", "by_program", "asks_its_user", "origin")


def agents_above(lease: Lease) -> list[str]:
    return list(lease.job.payload.get("above", ()))


def sub_turn(agent: Agent, task: str, context: TurnContext, confinement: Confinement) -> NewJob:
    lease, parent = context.lease, context.lease.job
    above = [*agents_above(lease), str(context.agent)]
    payload = {name: parent.payload[name] for name in INHERITED if name in parent.payload} | {
        # A model wrote it, so it must not be read as a command.
        "text": f"Your task: {task}" if task.lstrip().startswith("/") else task,
        "streamed": False,
        "agent": agent.name,
        "one_off": True,
        "root": parent.payload.get("root", parent.id),
        "root_session": parent.payload.get("root_session")
        if is_one_off(parent.payload)
        else session_of(lease),
        "payer": parent.payload.get("payer", parent.owner),
        "above": above,
        "rights": bequest_of(context.acting, confinement.bars(agent.name, above)),
        "briefings": [
            "Another agent has given you this task, and reads your answer. It cannot be asked back."
        ],
    }
    kind = CHAT_KIND if "identity" in payload else KIND
    owner = Principal(parent.owner, context.role)
    return NewJob(lane_for_child(lease, context.place), kind, owner, payload, pool=agent.profile.pool)


class SubTurns:
    def __init__(self, turns: TurnHandler) -> None:
        self._turns = turns

    async def run(self, lease: Lease, owner: Principal) -> Outcome:
        return await self._turns.run(lease, heir_to(lease.job.payload["rights"], owner.role))

    def cut_short(self, lease: Lease, reason: LanewayError) -> Outcome:
        return self._turns.cut_short(lease, reason)
