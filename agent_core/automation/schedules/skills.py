"""The skills through which the agent and MCP clients reach the caller's schedules."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic.json_schema import SkipJsonSchema

from agent_core.agents.agents import Agents
from agent_core.automation.mandate import Mandate
from agent_core.automation.schedules.edits import Standing
from agent_core.automation.schedules.orders import required
from agent_core.automation.schedules.phrases import the_present
from agent_core.automation.schedules.schedule import Missed, Overlap, Schedule
from agent_core.automation.schedules.schedules import Schedules, id_for, standing_of
from agent_core.automation.schedules.wishes import Wish
from agent_core.automation.workflows.tools import NO_AGENT
from agent_core.automation.zones import zone_named
from agent_core.errors import LanewayError, StoreUnavailable
from agent_core.identity.principals import Principal
from agent_core.skills.protocol import Effect, Kit, SkillContext, SkillError, kit_of
from agent_core.skills.turn_skill import TurnContext, TurnSkill
from agent_core.spawning.rights import Confinement
from agent_core.spawning.turns import agents_above
from agent_core.text import Json, to_json

NAMES = ("cron_create", "cron_list", "cron_update", "cron_delete")
IN_BRIEF = ("id", "name", "state", "action", "when", "timezone", "next_runs")
NO_OFFSPRING = "Work that runs in the background may not make or change schedules. Do the task itself now."
Unset = SkipJsonSchema[None]


def schedule_skills(
    schedules: Schedules, agents: Agents, confinement: Confinement, *, from_background: bool
) -> Kit:
    confined = partial(_confined, agents, confinement)

    def check_origin(context: SkillContext) -> None:
        if isinstance(context, TurnContext) and "origin" in context.lease.job.payload and not from_background:
            raise SkillError(NO_OFFSPRING)

    async def told(schedule: Schedule) -> str:
        answer = _in_brief(schedule) | {
            "now": the_present(zone_named(schedule.plan.timing.zone), schedule.read_at_ms)
        }
        return to_json(answer | await schedules.warning_for(schedule))

    async def cron_create(
        when: str,
        context: SkillContext,
        text: str = "",
        task: str = "",
        workflow: str = "",
        input: Json | Unset = None,  # noqa: A002 - as workflows name it
        timezone: str = "",
        missed: Missed | Unset = None,
        overlap: Overlap | Unset = None,
    ) -> str:
        """Schedule a reminder or task. when: cron ("0 9 * * 1-5"), "every 2h", "in 20m", "17:30", \
"tomorrow 9am" or "2031-05-04 09:00", in the user's timezone by default. Give one of: text to send as it is, \
a task for you to do then, or a workflow and its input. Tell the user the next run and timezone."""
        check_origin(context)
        acting, mandate, standing = _caller(confined(context, workflow))
        wish = Wish(when=when, timezone=timezone, missed=missed, overlap=overlap)
        with _as_skill_errors():
            work = required(await schedules.orders.work(acting, text, task, workflow, input))
            made = await schedules.create(mandate, wish, work, id=id_for(context.call_id), standing=standing)
            return await told(made)

    async def cron_list(context: SkillContext, id: str = "") -> str:  # noqa: A002 - as results name it
        """List the user's schedules, or with id show one and its past runs."""
        with _as_skill_errors():
            if id:
                return to_json((await schedules.get(context.principal, id)).shown(history=True))
            found = sorted(await schedules.all(context.principal), key=lambda each: each.state == "finished")
        return to_json({"schedules": [_in_brief(each, runs=1) for each in found]})

    async def cron_update(
        id: str,  # noqa: A002
        context: SkillContext,
        paused: bool | Unset = None,
        when: str = "",
        text: str = "",
        task: str = "",
        workflow: str = "",
        input: Json | Unset = None,  # noqa: A002
        timezone: str = "",
        missed: Missed | Unset = None,
        overlap: Overlap | Unset = None,
    ) -> str:
        """Change, pause or resume a schedule. Give only what changes."""
        check_origin(context)
        acting, mandate, standing = _caller(confined(context, workflow))
        wish = Wish(when=when, timezone=timezone, missed=missed, overlap=overlap, paused=paused)
        with _as_skill_errors():
            work = await schedules.orders.work(acting, text, task, workflow, input)
            changed = await schedules.update(
                context.principal, id, wish, work, by=mandate, standing=standing, key=context.call_id
            )
            return await told(changed)

    async def cron_delete(id: str, context: SkillContext) -> str:  # noqa: A002
        """Delete a schedule."""
        _, mandate, standing = _caller(context)
        with _as_skill_errors():
            removed = await schedules.remove(context.principal, id, by=mandate, standing=standing)
        return to_json(
            {"deleted": True} if removed else {"deleted": False, "why": "No schedule has that id."}
        )

    return kit_of(
        _skill(cron_create, "local"),
        # A past run's note may quote a page.
        _skill(cron_list, "read", untrusted=True),
        _skill(cron_update, "local"),
        _skill(cron_delete, "local"),
    )


def _skill(function: Callable[..., Awaitable[Any]], effect: Effect, *, untrusted: bool = False) -> TurnSkill:
    skill = TurnSkill(function, effect, function.__name__, untrusted=untrusted)
    # Each turn carries these schemas, and an empty default tells a model nothing.
    for parameter in skill.input_schema["properties"].values():
        parameter.pop("default", None)
    return skill


def _confined(agents: Agents, confinement: Confinement, context: SkillContext, workflow: str) -> SkillContext:
    """A run does not know the agents above it, and a workflow may come to name any agent, or none."""
    if not isinstance(context, TurnContext):
        return context
    above = [*agents_above(context.lease), *([str(context.agent)] if workflow else [])]
    bars = (confinement.bars(name, above) for name in (NO_AGENT, *(agent.name for agent in agents)))
    return replace(context, acting=replace(context.acting, barred=context.acting.barred.union(*bars)))


def _caller(context: SkillContext) -> tuple[Principal, Mandate, Standing]:
    """An MCP client's call is in no job."""
    if isinstance(context, TurnContext):
        acting, mandate = context.acting, Mandate.of(context.acting, context.lease.job)
    else:
        acting = Principal(context.principal, context.role)
        mandate = Mandate(acting.name, Mandate.of(acting).rights, {"by_program": True})
    return acting, mandate, standing_of(acting)


def _in_brief(schedule: Schedule, runs: int | None = None) -> Json:
    shown = schedule.shown()
    return {name: shown[name] for name in IN_BRIEF} | {"next_runs": shown["next_runs"][:runs]}


@contextmanager
def _as_skill_errors() -> Iterator[None]:
    try:
        yield
    except StoreUnavailable:
        raise
    except LanewayError as error:
        raise SkillError(error.message) from None
