"""Who may change a schedule, and what a change does to its next run."""

from dataclasses import replace
from typing import Literal

from agent_core.automation.mandate import Mandate
from agent_core.automation.schedules.actions import TASK, TEXT, WORKFLOW
from agent_core.automation.schedules.phrases import the_present
from agent_core.automation.schedules.schedule import Plan, Schedule, Work
from agent_core.automation.schedules.wishes import Wish, timing_of
from agent_core.automation.zones import zone_named
from agent_core.errors import Forbidden, InvalidInput

Standing = Literal["member", "owner", "operator"]
NAME_CHARS = 40
ON_REQUEST = "It was paused on request."


def changes_to(before: Schedule, plan: Plan, wish: Wish, min_secs: int) -> dict[str, object]:
    """For the timer's journal. `plan` has all that was wished but the timing."""
    now_ms, zone = before.read_at_ms, zone_named(wish.timezone or plan.timing.zone)
    timing = timing_of(wish, zone, now_ms, min_secs, plan.timing)
    changes: dict[str, object] = {"plan": replace(plan, timing=timing).stored()}
    if wish.paused or (before.paused and wish.paused is None):
        return changes | {"paused": before.paused or ON_REQUEST, "next": None}
    # An instant that is due must not be lost to an edit of something else.
    if not before.paused and (timing == plan.timing or not (timing.repeats or wish.when)):
        return changes | {"paused": None, "next": before.next_ms}
    if (next_ms := timing.next_after(now_ms)) is None:
        passed = f"Its time has passed, so give it a new one. {the_present(zone, now_ms)}"
        raise InvalidInput(passed, code="time_has_passed")
    return changes | {"paused": None, "next": next_ms, "failures": 0}


def title_of(work: Work) -> str:
    words = " ".join(str(work.arguments.get(work.action, work.action)).split())
    return words if len(words) <= NAME_CHARS else f"{words[: NAME_CHARS - 1]}…"


def check_may_change(plan: Plan, by: Mandate | None, standing: Standing) -> None:
    """In a group, several people see one schedule."""
    if by and by.owner != plan.mandate.owner and standing == "member":
        raise Forbidden("Only the person who made this schedule, or an owner, may change it.")


def with_work(plan: Plan, work: Work, by: Mandate | None, standing: Standing) -> Plan:
    """Nobody gets their words run with rights that are not theirs."""
    if plan.action != work.action and not {plan.action, work.action} <= {TEXT, TASK, WORKFLOW}:
        raise InvalidInput(f"What the {plan.action} does cannot be changed here.")
    if by is None or by.owner != plan.mandate.owner:
        raise Forbidden("Only the person who made this schedule may change what it does.")
    if not work.arguments:
        # A pulse has no words. It is turned on again, maybe from another account than before.
        return replace(plan, mandate=by, chat=by.chat or plan.chat)
    if plan.to and standing == "member":
        raise Forbidden(f"Only an owner may change what is sent to {plan.to}.")
    # A name that was made from the old text would go on showing it.
    name = title_of(work) if plan.name == title_of(Work(plan.action, plan.arguments)) else plan.name
    plan = replace(plan, name=name, mandate=by, action=work.action, arguments=work.arguments)
    # The operator aimed the old words.
    return replace(plan, aimed_by_operator=standing == "operator")
